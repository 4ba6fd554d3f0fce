"""Feeds a user's model with named numbers, and says which of them decided."""

from .judge import FeaturesJudge

__all__ = ["FeaturesJudge"]
