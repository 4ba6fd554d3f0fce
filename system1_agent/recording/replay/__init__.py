"""Runs a recording again, and sums up what happened."""
