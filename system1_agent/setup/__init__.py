"""Listens to a robot for a few seconds, to write its robot file or to find what is wrong."""
