"""What only the project's developers need. None of it is installed."""
