"""The deciders that answer a case, and the order in which they are asked."""
