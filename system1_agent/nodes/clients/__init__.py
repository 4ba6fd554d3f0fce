"""Short-lived nodes behind the `system1` command."""
