"""Measures a robot from a short drive by hand."""
