"""Readings in, judgments out. Time is an argument: nothing here has a clock or a thread."""
