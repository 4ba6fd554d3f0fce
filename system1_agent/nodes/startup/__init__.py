"""Starts the nodes, and starts them again when they die."""
