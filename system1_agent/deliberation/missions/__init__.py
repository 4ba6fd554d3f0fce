"""Missions, the operator's questions, and the tools that a mission may use."""
