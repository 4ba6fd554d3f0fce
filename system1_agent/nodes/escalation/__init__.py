"""The escalation server's node."""
