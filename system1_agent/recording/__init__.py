"""What the arbiter was given and what it decided, kept on disk."""
