"""The built-in tools, as the planner is offered them and as the operator is told of them."""

from collections.abc import Iterable, Sequence

from ...settings.missions import MissionSettings
from ..planner.request import Argument, Option, Step
from ..text import shorten

GO_ROUND_LENGTH = 1.2  # m that going round takes the robot on
GIVE_UP = Option(
    "give_up", "the robot cannot do what is asked", (Argument.text("reply", "why", 80),)
)
REMEMBER = Option("remember", "the words are a fact to keep, and no task")
GO_ON = (Step("resume"),)
PACE = ("slow_down", "speed_up")
AT_ONCE = ("stop", "resume", "wander", *PACE)  # which no planner is offered
# With these alone the robot stays where it is.
STILL = ("stop", *PACE, "wait", "look", "recall", "ask_operator")
_UNITS = {"metres": " m", "degrees": " degrees", "seconds": " s"}


def tool_options(max_distance: float) -> list[Option]:
    metres = (Argument.number("metres", "how far", 0, max_distance),)
    degrees = (Argument.number("degrees", "how far", 0, 360),)
    return [
        Option("forward", "drive straight on", metres),
        Option("back_up", "reverse", metres),
        Option("turn_left", "turn on the spot", degrees),
        Option("turn_right", "turn on the spot", degrees),
        Option("go_round_left", "pass an obstacle on the left"),
        Option("go_round_right", "pass an obstacle on the right"),
        Option("approach", "drive straight on until something is in the way"),
        Option("go_to", "drive to a named place", (Argument.text("place", "its name", 40),)),
        Option("come_back", "return to where the robot set off"),
        Option("dock", "go to the charger"),
        Option("undock", "leave the charger"),
        Option("wait", "stand still", (Argument.number("seconds", "how long", 0, 600),)),
        Option("look", "tell what the sensors say"),
        Option("recall", "tell the notes about something", (Argument.text("about", "words"),)),
        Option("ask_operator", "ask, and plan again", (Argument.text("question", "short"),)),
    ]


def offered_tools(settings: MissionSettings, own: Iterable[Option]) -> list[Option]:
    """The built-in ones that the robot file lists, and the user's."""
    return [*(o for o in tool_options(settings.max_distance) if o.name in settings.tools), *own]


def moves(steps: Iterable[Step]) -> bool:
    return any(step.tool not in STILL for step in steps)


def is_pace(steps: Iterable[Step]) -> bool:
    """Such steps are taken beside whatever is under way or proposed."""
    return all(step.tool in PACE for step in steps)


def in_words(steps: Iterable[Step]) -> str:
    return ", then ".join(map(_in_words, steps))


def _in_words(step: Step) -> str:
    values = (
        shorten(value, 80) if isinstance(value, str) else f"{value:g}{_UNITS.get(name, '')}"
        for name, value in step.arguments.items()
    )
    return " ".join([step.tool.replace("_", " "), *values])


def too_much(steps: Sequence[Step], limits: MissionSettings) -> str:
    """Which limit the steps exceed; empty if none."""
    lengths = (
        step.arguments.get("metres") for step in steps if step.tool in ("forward", "back_up")
    )
    if (metres := sum(m for m in lengths if isinstance(m, float | int))) > limits.max_distance:
        return f"{metres:g} m is more than missions.max_distance, {limits.max_distance:g} m"
    if len(steps) > limits.max_turns:
        return f"that is more than missions.max_turns, {limits.max_turns} steps"
    return ""
