"""The motion that the arbiter itself asks for. The rules limit it like any other."""
