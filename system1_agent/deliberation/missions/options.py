"""The options that a mission offers by itself."""

from ..planner.request import Argument, Option
from .progress import PlannedEnding

MAX_LEG = 3.0  # m
GO_ROUND_LENGTH = 1.5  # m of the mission's distance that must be left for going round

_DEGREES = (Argument.number("degrees", "how far", 5, 180),)
_REPLY = (Argument.text("reply", "for the operator", 200),)

FINISH = Option("finish", "the goal is reached", _REPLY)
GIVE_UP = Option("give_up", "the goal cannot be reached", _REPLY)
REMEMBER = Option("remember", "the operator's words are a fact to keep, not a task")


def plan_option(max_distance: float) -> Option:
    endings = (ending.value for ending in PlannedEnding)
    return Option(
        "plan",
        "commit to a plan",
        (
            Argument.text("steps", "the steps, in a few words", 200),
            Argument.number("least_metres", "how far from the start it will end", 0, max_distance),
            Argument.number("turn_degrees", "its final heading; left is positive", -180, 180),
            Argument.word("ending", "what will be right ahead at the end", *endings),
        ),
    )


def tool_options(distance_left: float) -> list[Option]:
    """The built-in tools, without those for which too little distance is left."""

    def metres(most: float) -> tuple[Argument, ...]:
        return (Argument.number("metres", "how far", 0.05, min(most, round(distance_left, 2))),)

    options = []
    if distance_left >= 0.05:
        options += [
            Option("forward", "drive straight on, until something is in the way", metres(MAX_LEG)),
            Option("back_up", "reverse", metres(0.5)),
        ]
    if distance_left >= GO_ROUND_LENGTH:
        options += [
            Option(f"go_round_{side}", f"pass what is in the way on the {side}")
            for side in ("left", "right")
        ]
    return [
        *options,
        Option("turn_left", "turn on the spot", _DEGREES),
        Option("turn_right", "turn on the spot", _DEGREES),
        Option("wait", "stand still", (Argument.number("seconds", "how long", 0.1, 10),)),
        Option("look", "get what the sensors say, and the camera's view"),
        Option(
            "recall", "search what the operator said earlier", (Argument.text("about", "words"),)
        ),
        Option("ask_operator", "wait for an answer", (Argument.text("question", "short"),)),
    ]
