"""One drive of a user's own robot, as `system1 sim` makes it."""

from .tryout import Guarding, Outcome, Tryout

__all__ = ["Guarding", "Outcome", "Tryout"]
