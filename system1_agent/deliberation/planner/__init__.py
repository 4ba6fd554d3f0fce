"""Gets one valid choice out of a language model."""
