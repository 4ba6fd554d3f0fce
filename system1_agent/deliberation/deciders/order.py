"""The deciders, in the order in which they are asked. To add one, add it to this list."""

from collections.abc import Callable

from ...vocabulary import Case
from ..memory.habits import Habits
from ..planner.client import PlannerClient
from .case_prompt import Background
from .decider import CaseDecider
from .fallback import FallbackDecider
from .habit_decider import HabitDecider
from .planner_decider import PlannerDecider


def deciders_in_order(
    habits: Habits, planner: PlannerClient | None, background: Callable[[Case], Background]
) -> list[CaseDecider]:
    return [HabitDecider(habits), PlannerDecider(planner, background), FallbackDecider()]
