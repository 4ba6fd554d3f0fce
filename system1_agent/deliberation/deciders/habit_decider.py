"""Answers a case with what has worked before in cases like it."""

from ...vocabulary import Verdict
from ..memory.habits import Habits
from .decider import Inquiry


class HabitDecider:
    """It must see every case, or that case's outcome teaches nothing. So it comes first."""

    def __init__(self, habits: Habits) -> None:
        self._habits = habits

    def answer(self, inquiry: Inquiry) -> Verdict | None:
        return self._habits.answer(inquiry.case)
