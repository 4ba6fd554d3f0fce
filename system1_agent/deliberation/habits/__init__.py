"""Verdicts that worked often enough in like cases to be used without asking."""
