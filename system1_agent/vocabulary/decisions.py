"""What the arbiter gives back."""

from dataclasses import dataclass

from .cases import Case, Outcome, Verdict
from .geometry import Velocity
from .judgments import Judgment
from .orders import Report
from .words import Action, Hold, Mode


@dataclass(frozen=True, slots=True)
class Decision:
    time: float
    mode: Mode
    wanted: Velocity  # by the driver, or by the arbiter's own steering
    allowed: Velocity  # what the rules leave of it
    sent: Velocity  # the same, but in observe mode the driver's command
    action: Action
    rule: str = ""  # the one that bound hardest
    sensor: str = ""
    confidence: float = 1.0
    reason: str = ""
    manoeuvre: str = ""  # the skill or steering under way
    state: str = ""
    overridden: bool = False
    latches: tuple[str, ...] = ()
    silent: bool = False  # the robot has been idle for a while, so nothing is published
    hold: Hold = Hold.USUAL
    agent: str = ""  # what it is doing for an outside agent

    def __str__(self) -> str:
        would = "would " * (self.mode is Mode.OBSERVE and self.sent != self.allowed)
        return f"{would}{self.action}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Event:
    time: float
    name: str
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Step:
    """All that came of one advance in time."""

    decision: Decision
    cases: tuple[Case, ...] = ()  # opened in this step
    withdrawn: tuple[str, ...] = ()  # the ids of cases that need no answer any more
    events: tuple[Event, ...] = ()
    calls: tuple[str, ...] = ()  # Trigger services that users' rules want called
    reports: tuple[Report, ...] = ()
    judgments: tuple[Judgment, ...] = ()  # given to the arbiter in this step
    verdicts: tuple[Verdict, ...] = ()  # likewise
    outcomes: tuple[Outcome, ...] = ()  # of earlier verdicts
