"""The deciders, in the order in which they are asked. To add one, add it to this list."""

from collections.abc import Awaitable, Callable

from ...settings import Settings
from ...vocabulary import Case
from ..memory.habits import Habits
from ..planner.client import PlannerClient
from .case_prompt import Background
from .decider import CaseDecider
from .fallback import FallbackDecider
from .habit_decider import HabitDecider
from .planner_decider import PlannerDecider
from .second_look_decider import FrameOf, SecondLookDecider


def deciders_in_order(
    settings: Settings,
    habits: Habits | None,
    planner: PlannerClient | None,
    background: Callable[[Case], Awaitable[Background]],
    frame_of: FrameOf,
) -> list[CaseDecider]:
    # A client of its own, so that looks that fail do not put the language model to rest.
    looks = planner and PlannerClient(planner.consult, settings.planner.rest)
    return [
        *([HabitDecider(habits)] if habits else []),
        SecondLookDecider(looks, frame_of, settings),
        PlannerDecider(planner, background),
        FallbackDecider(),
    ]
