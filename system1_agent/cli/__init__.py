"""The `system1` command."""
