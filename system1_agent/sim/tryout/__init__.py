"""One drive of a user's own robot, as `system1 sim` makes it."""

from .tryout import Guarding, Tryout, TryoutResult

__all__ = ["Guarding", "Tryout", "TryoutResult"]
