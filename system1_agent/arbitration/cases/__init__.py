"""Decides when to ask System 2, and follows what came of each answer."""
