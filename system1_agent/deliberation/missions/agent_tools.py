"""The tools that an outside agent is offered: ways to look, and those of missions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...settings import Settings
from ...vocabulary import InputError
from ..planner.request import Argument, Option, Step
from ..text import quote
from .options import offered_tools

LOOKING = (
    Option("status", "tell what the robot does, why it last stopped, its place and its battery"),
    Option("look", "tell how far it is free in each direction; use it before you move"),
    Option("places", "list the named places and keep-out zones; use it before go_to"),
    Option("notes", "list what the owner has told the robot to remember"),
)
PICTURE = Option("picture", "show the camera's picture, with what was judged in it")
STOP = Option("stop", "stop the robot at once; it always works, and your next move ends it")
ASK = Option(
    "ask_operator",
    "ask the owner and wait for the answer; use it when a refusal needs a person",
    (Argument.text("question", "one short sentence", 200),),
)
LEAST_DEGREES = 5  # a smaller turn is over before it has begun
_REPLACED = ("look", "recall", "ask_operator")


def bounded(settings: Settings) -> Settings:
    """With the limit for one mission lowered to that for one call."""
    missions = settings.missions
    most = min(missions.max_distance, settings.mcp.max_distance or missions.max_distance)
    return replace(settings, missions=replace(missions, max_distance=most))


def acting_tools(settings: Settings, own: Iterable[Option]) -> dict[str, Option]:
    offered = offered_tools(bounded(settings).missions, own)
    taken = {*_REPLACED, *(each.name for each in (*LOOKING, PICTURE))}
    return {each.name: each for each in offered if each.name not in taken}


def checked(tools: Mapping[str, Option], name: str, arguments: object) -> Step:
    """Raises InputError with what would be right. An argument may be left to its default."""
    if (option := tools.get(name)) is None:
        raise InputError(f"There is no tool {quote(name, 40)}. There are: {', '.join(tools)}.")
    defaults = {each.name: each.default for each in option.arguments if each.default is not None}
    given = {**defaults, **arguments} if isinstance(arguments, dict) else None
    if given is None or not option.admits(Step(name, given)):
        raise InputError(f"Nothing was done. {option.usage}.")
    if name in ("turn_left", "turn_right") and given["degrees"] < LEAST_DEGREES:
        raise InputError(f"Nothing was done. Give at least {LEAST_DEGREES} degrees, not radians.")
    return Step(name, given)
