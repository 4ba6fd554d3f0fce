"""The parts of the search for harms and traps."""
