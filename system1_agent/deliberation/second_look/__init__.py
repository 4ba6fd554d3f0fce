"""A stronger model's look at the frame that caused a case."""
