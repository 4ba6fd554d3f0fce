"""Settings of missions, and of the words that the operator may use."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..vocabulary import InputError, Word
from .fields import setting, suggestion

BUILT_IN_TOOLS = (
    "forward",
    "back_up",
    "turn_left",
    "turn_right",
    "go_round_left",
    "go_round_right",
    "wait",
    "look",
    "recall",
    "ask_operator",
)


class Meaning(Word):
    """What a phrase of the word list can mean."""

    STOP = "stop"
    RESUME = "resume"
    WANDER = "wander"
    STATUS = "status"
    FORWARD = "forward"
    BACK_UP = "back_up"
    TURN = "turn"
    TURN_AROUND = "turn_around"
    LEFT = "left"
    RIGHT = "right"
    METRES = "metres"
    CENTIMETRES = "centimetres"
    DEGREES = "degrees"
    RELEASE = "release"
    AGREE = "agree"
    REFUSE = "refuse"
    NO_DROP = "no_drop"
    REMEMBER = "remember"
    FORGET = "forget"
    NOT = "not"
    FILLER = "filler"


@dataclass(frozen=True, kw_only=True)
class MissionSettings:
    tools: tuple[str, ...] = setting(BUILT_IN_TOOLS, "the tools that are on, yours included")
    max_turns: int = setting(20, "the most turns that one mission may take", least=1, most=200)
    max_distance: float = setting(
        10.0, "the furthest that one mission may drive, in m", above=0, most=1000
    )
    deadline: float = setting(
        30.0, "the time that the planner has for each turn, in s", above=0, most=300
    )
    words: Mapping[str, tuple[str, ...]] = setting(
        {}, "phrases to add to the word list, by meaning, such as `stop: [halte]`"
    )

    def __post_init__(self) -> None:
        if not self.tools:
            raise InputError("tools is empty: a mission needs at least one")
        meanings = [meaning.value for meaning in Meaning]
        for meaning, phrases in self.words.items():
            if meaning not in meanings:
                raise InputError(f"words.{meaning} is not a meaning{suggestion(meaning, meanings)}")
            if not all(any(letter.isalpha() for letter in phrase) for phrase in phrases):
                raise InputError(f"words.{meaning} holds a phrase with no letter in it")
