"""Writes and reads the trace."""
