"""The deciders that are asked after the habits, in their order. To add one, add it to the list."""

from collections.abc import Awaitable, Callable

from ...settings import Settings
from ...vocabulary import Case
from ..planner.client import PlannerClient
from .case_prompt import Background
from .decider import CaseDecider
from .planner_decider import PlannerDecider
from .second_look_decider import FrameOf, SecondLookDecider


def deciders_in_order(
    settings: Settings,
    planner: PlannerClient,
    background: Callable[[Case], Awaitable[Background]],
    frame_of: FrameOf,
) -> list[CaseDecider]:
    # A client of its own, so that looks that fail do not put the language model to rest.
    looks = PlannerClient(planner.consult, settings.planner.rest)
    return [SecondLookDecider(looks, frame_of, settings), PlannerDecider(planner, background)]
