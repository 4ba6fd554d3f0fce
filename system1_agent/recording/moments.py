"""A drive as it was recorded, one step of the arbiter at a time, from a trace or from a bag."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from ..arbitration.world.evidence import Evidence
from ..settings import Settings
from ..vocabulary import Action, Decision, Finding, ImageReading, Input, Mount, Pose, Step, wrap

MAX_POINTS = 150  # of one hazard


class Frame(NamedTuple):
    """`camera.images.decode(frame.reading)` gives its picture."""

    captured: float  # by the robot's clock
    reading: ImageReading
    mount: Mount | None


@dataclass(frozen=True, slots=True)
class Spot:
    """A hazard as the robot saw it: `points` are x and y by turns, in its own frame."""

    sensor: str
    finding: Finding
    points: tuple[float, ...]
    confidence: float = 1.0
    remembered: bool = False


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The evidence when a stop began or a case was opened."""

    lines: tuple[str, ...] = ()
    hazards: tuple[Spot, ...] = ()

    @classmethod
    def of(cls, evidence: Evidence) -> Snapshot:
        spots = []
        for hazard in evidence.hazard_map.hazards:
            thinned = hazard.points[:: len(hazard.points) // MAX_POINTS + 1]
            points = evidence.tracker.pose.to_robot(thinned).view(float).round(2).tolist()
            confidence = round(float(hazard.confidence), 2)
            finding = Finding.DROP if hazard.may_be_drop else hazard.finding
            spots.append(Spot(hazard.sensor, finding, tuple(points), confidence, hazard.remembered))
        return cls(evidence.lines(), tuple(spots))


def needs_snapshot(step: Step, before: Decision | None) -> bool:
    decision = step.decision
    if step.cases:
        return True
    if decision.action is not Action.STOP:
        return False
    return before is None or (before.action, before.rule) != (Action.STOP, decision.rule)


def pose_of(evidence: Evidence) -> Pose:
    place = evidence.tracker.pose
    return Pose(place.position.real, place.position.imag, wrap(place.yaw))


class Checkpoint(NamedTuple):
    """The arbiter as it was before a step, from which a replay can begin."""

    settings: Settings
    code: str  # the state_version of the arbiter that ran
    state: Any  # None for an arbiter that was new


class Moment(NamedTuple):
    time: float  # by the robot's clock
    inputs: tuple[Input, ...]  # all that the arbiter was given: judgments, commands, odometry
    step: Step  # its decision, cases and events
    pose: Pose  # from where the drive began, by odometry or else by dead reckoning
    took: float = 0.0  # s that the arbiter needed
    frames: tuple[Frame, ...] = ()  # captured since the last moment
    gap: str = ""  # why steps are missing before this one
    snapshot: Snapshot | None = None
    utc: datetime | None = None  # given now and then and with each snapshot, where it is known
    checkpoint: Checkpoint | None = None
    after_damage: bool = False  # of a replay whose arbiter has missed a line of the trace


class Recording(ExitStack):
    """Use it in a `with`, and loop over it. It holds one moment in memory at a time."""

    kind: str
    settings: Settings  # at its start

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.notes: list[str] = []  # what a reader should know; complete once it has been read
        self.progress = 0.0  # from 0 to 1

    @abstractmethod
    def __iter__(self) -> Iterator[Moment]: ...

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
