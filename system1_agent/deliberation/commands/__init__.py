"""Recognises the operator's plain commands, without a model."""
