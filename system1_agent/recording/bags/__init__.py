"""Reads rosbags, and runs the agent over them."""
