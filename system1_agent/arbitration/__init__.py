"""Judgments and commands in, decisions and cases out. Time is an argument."""
