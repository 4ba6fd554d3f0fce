"""The parts of `./run bench system2`."""
