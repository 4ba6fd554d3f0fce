"""The operator's words: plain commands, notes, questions, and missions that need a planner."""
