"""Settings of the built-in rules, and the rules that users add."""

from dataclasses import dataclass

from ..vocabulary import InputError, Skill, Word
from .fields import setting
from .sensor import check_graph_name

START_STATE = "start"


@dataclass(frozen=True, kw_only=True)
class ConfidenceSettings:
    sure: float = setting(
        0.8, "the confidence from which a hazard stops the robot", above=0, most=1
    )
    unsure: float = setting(
        0.5, "the confidence below which the robot stands or creeps", least=0, most=1
    )
    doubt_time: float = setting(
        0.3, "how long a doubt must last before it counts, in s", least=0, most=5
    )

    def __post_init__(self) -> None:
        if self.unsure > self.sure:
            raise InputError("unsure must not be above sure")


@dataclass(frozen=True, kw_only=True)
class InferenceSettings:
    moving_things: bool = setting(True, "whether the robot yields to things that move")
    slowest_thing: float = setting(
        0.15, "the least speed at which a thing counts as moving, in m/s", least=0.05, most=2
    )
    lifting: bool = setting(True, "whether an IMU may find that the robot is lifted")
    near_misses: bool = setting(True, "whether near misses slow the robot and set a latch")
    weak_braking: bool = setting(True, "whether a long stop makes the robot brake earlier")
    wrong_odometry: bool = setting(True, "whether odometry that seems wrong is ignored")


@dataclass(frozen=True, kw_only=True)
class MemorySettings:
    distance: float = setting(
        2.0, "the distance travelled after which a hazard is forgotten, in m", above=0, most=20
    )


@dataclass(frozen=True, kw_only=True)
class EstopSettings:
    heartbeat: float = setting(
        0.0,
        "the silence on `system1/estop` that counts as an emergency stop, in s; with 0 it is "
        "learnt from a steady publisher",
        least=0,
        most=60,
    )


@dataclass(frozen=True, kw_only=True)
class OverrideSettings:
    speed: float = setting(0.1, "the top speed during the override, in m/s", above=0, most=1)
    timeout: float = setting(
        0.5, "the time after its last message at which the override ends, in s", above=0, most=5
    )


@dataclass(frozen=True, kw_only=True)
class RepeatSettings:
    count: int = setting(3, "how many within `window` set the latch", least=1, most=100)
    window: float = setting(10.0, "the time over which they are counted, in s", above=0, most=3600)
    pause: float = setting(
        1.0,
        "how long the robot stands after an impact, or is slow after a near miss, in s",
        least=0,
        most=60,
    )


@dataclass(frozen=True, kw_only=True)
class JoltSettings:
    pause: float = setting(
        1.0, "how long the robot is slow after a hard acceleration, in s", least=0, most=60
    )


@dataclass(frozen=True, kw_only=True)
class BatterySettings:
    low: float = setting(
        0.2, "the charge, from 0 to 1, at which the speed is capped", least=0, most=1
    )
    critical: float = setting(
        0.15, "the charge at which the arbiter's own motion ends", least=0, most=1
    )
    speed: float = setting(0.2, "the top speed on a low battery, in m/s", above=0, most=5)
    volts: tuple[float, ...] = setting(
        (), "its voltage when empty and when full, for a driver that tells no percentage", least=0
    )
    voltage_topic: str = setting("", "a Float32 in volts, in place of `battery_state`")

    def __post_init__(self) -> None:
        if self.voltage_topic:
            check_graph_name("voltage_topic", self.voltage_topic)
        is_range = len(self.volts) == 2 and self.volts[0] < self.volts[1]
        if (self.volts or self.voltage_topic) and not is_range:
            raise InputError("volts must give the empty and the full voltage, such as [9.6, 12.6]")
        if self.critical > self.low:
            raise InputError("critical must not be above low")


@dataclass(frozen=True, kw_only=True)
class StuckSettings:
    time: float = setting(
        3.0, "the time without progress after which it is stuck, in s", least=0.5, most=600
    )


class Consequence(Word):
    NONE = "none"
    STOP = "stop"
    CAP = "cap"
    SKILLS = "skills"
    CASE = "case"
    EVENT = "event"
    CALL = "call"


@dataclass(frozen=True, kw_only=True)
class UserRule:
    label: str = setting("", "a judgment's label or an event's name; empty matches by state alone")
    sensor: str = setting("", "whose judgments count; empty for any")
    confidence: float = setting(0.8, "the least confidence that counts", least=0, most=1)
    below: float | None = setting(None, "counts only a confidence below this", above=0, most=1)
    state: str = setting("", "the state in which it applies; empty for any")
    consequence: Consequence = setting(Consequence.NONE, "what follows")
    speed: float | None = setting(None, "the top speed for `cap`, in m/s", above=0, most=5)
    duration: float = setting(
        0.0, "how long `stop` or `cap` lasts after the label has gone, in s", least=0
    )
    skills: tuple[Skill, ...] = setting((), "the sequence, for `skills`")
    answers: tuple[str, ...] = setting((), "labels to choose from, for `case`; by default skills")
    event: str = setting("", "the name to publish, for `event`; by default the rule's")
    service: str = setting("", "the `Trigger` service, for `call`")
    next_state: str = setting("", "the state to go to")

    def __post_init__(self) -> None:
        if not (self.label or self.state or self.below):
            raise InputError("label is missing: a rule needs a label or a state to fire on")
        if self.below is not None and self.below <= self.confidence:
            raise InputError("below must be above confidence; set confidence: 0 for any doubt")
        if self.consequence is Consequence.NONE and not self.next_state:
            raise InputError("consequence is missing, and so is next_state: it would do nothing")
        owners = {
            "speed": Consequence.CAP,
            "skills": Consequence.SKILLS,
            "service": Consequence.CALL,
            "answers": Consequence.CASE,
            "event": Consequence.EVENT,
        }
        for key, owner in owners.items():
            if getattr(self, key) and self.consequence is not owner:
                raise InputError(f"{key} goes only with consequence: {owner}")
            needed = self.consequence is owner and key not in ("answers", "event")
            if needed and not getattr(self, key):
                raise InputError(f"{key} is missing: consequence {owner} needs it")
        if self.service:
            check_graph_name("service", self.service)


@dataclass(frozen=True, kw_only=True)
class UserState:
    time_limit: float = setting(0.0, "how long the state may last, in s; 0 sets no limit", least=0)
    next_state: str = setting("", "where to go then; without one, a case is opened")
