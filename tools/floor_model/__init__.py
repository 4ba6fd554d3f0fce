"""Builds the shipped camera model. Only this package needs PyTorch."""
