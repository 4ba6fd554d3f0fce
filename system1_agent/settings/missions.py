"""Settings of missions, of the places to which they lead, and of the operator's words."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..vocabulary import InputError, Word
from .fields import setting, suggestion
from .sensor import check_graph_name

BUILT_IN_TOOLS = (
    "forward",
    "back_up",
    "turn_left",
    "turn_right",
    "go_round_left",
    "go_round_right",
    "approach",
    "go_to",
    "come_back",
    "dock",
    "undock",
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
    THEN = "then"
    TIMES = "times"
    A_BIT = "a_bit"
    MILLIMETRES = "millimetres"
    FEET = "feet"
    INCHES = "inches"
    SECONDS = "seconds"
    CIRCLE = "circle"
    GO_ROUND = "go_round"
    SLOW_DOWN = "slow_down"
    SLOWLY = "slowly"
    SPEED_UP = "speed_up"
    GO_TO = "go_to"
    COME_BACK = "come_back"
    GO_TO_START = "go_to_start"
    DOCK = "dock"
    UNDOCK = "undock"
    WHERE = "where"
    BATTERY = "battery"
    MEMORIES = "memories"
    HELP = "help"
    RESET = "reset"
    UNDO = "undo"
    WITHOUT_ZONES = "without_zones"
    OBSERVE_MODE = "observe_mode"
    GUARD_MODE = "guard_mode"
    ASSIST_MODE = "assist_mode"
    AUTO_MODE = "auto_mode"
    NAME_PLACE = "name_place"
    EXTEND_PLACE = "extend_place"
    KEEP_OUT = "keep_out"
    ALLOW = "allow"


@dataclass(frozen=True, kw_only=True)
class MissionSettings:
    tools: tuple[str, ...] = setting(BUILT_IN_TOOLS, "the tools that are on, yours included")
    max_turns: int = setting(20, "the most steps of one mission or command", least=1, most=200)
    max_distance: float = setting(
        10.0, "the furthest that one mission may drive, in m", above=0, most=1000
    )
    deadline: float = setting(
        30.0, "the time that the planner has for each plan, in s", above=0, most=300
    )
    embeddings: str = setting(
        "", "a folder with a sentence embedding model as ONNX, to find notes by their meaning"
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


@dataclass(frozen=True, kw_only=True)
class PlaceSettings:
    frame: str = setting("map", "the TF frame in which places and zones lie")
    radius: float = setting(
        1.0, "how far a place reaches from where it was named, in m", least=0.1, most=10
    )
    keepout_mask: str = setting("keepout_filter_mask", "the topic of Nav2's keep-out mask")

    def __post_init__(self) -> None:
        check_graph_name("keepout_mask", self.keepout_mask)


@dataclass(frozen=True, kw_only=True)
class DockSettings:
    when_low: bool = setting(False, "whether the robot docks by itself at `battery.low`")
    id: str = setting("", "the dock's name in Nav2's docking server, which is not used without one")
