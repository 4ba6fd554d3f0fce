"""The proving ground: the agent and its rivals on the same scenarios, measured and compared."""
