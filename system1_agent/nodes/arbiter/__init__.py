"""The arbiter's node."""
