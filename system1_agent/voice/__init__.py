"""Spoken commands and answers. No sound is stored, and none leaves this process."""
