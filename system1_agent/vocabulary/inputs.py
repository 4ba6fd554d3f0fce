"""What the arbiter is given, besides judgments, verdicts and the time."""

import math
from dataclasses import dataclass

from .cases import Verdict
from .geometry import Pose, Velocity
from .judgments import Judgment
from .orders import Order
from .words import Finding, Sense


@dataclass(frozen=True, slots=True)
class Command:
    """What the driver wants: teleop, Nav2, or whatever sits above."""

    velocity: Velocity
    stamp: float = 0.0  # s, by the sender's clock; 0 where it gives none


@dataclass(frozen=True, slots=True)
class Odometry:
    stamp: float  # s, by the robot's clock
    pose: Pose
    velocity: Velocity


@dataclass(frozen=True, slots=True)
class Battery:
    percentage: float  # 0 to 1, 0 to 100, or NaN for unknown
    charging: bool = False
    present: bool = True

    @property
    def level(self) -> float | None:
        """From 0 to 1, for people; None if this reading does not tell."""
        given = self.percentage
        return (
            (given / 100 if given > 1.5 else given) if self.present and 0 < given <= 150 else None
        )


@dataclass(frozen=True, slots=True)
class EmergencyStop:
    asserted: bool


@dataclass(frozen=True, slots=True)
class Override:
    """One beat of the override's heartbeat."""

    asserted: bool


@dataclass(frozen=True, slots=True)
class Docking:
    """One beat of the heartbeat that lets the robot creep right up to its dock."""

    asserted: bool


@dataclass(frozen=True, slots=True)
class KeepOut:
    """The keep-out zones round the robot. It comes several times a second while there are any."""

    localised: bool = True
    outline: tuple[float, ...] = ()  # x and y of each near point, in the robot's frame
    distant: tuple[float, ...] = ()  # x, y and radius of discs that cover the rest of it
    exits: tuple[float, ...] = ()  # x and y of the nearest free points, if it is inside a zone
    nearest: float = math.inf  # m to any zone; infinite if there is none
    fault: str = ""  # why the zones are not known
    pose: Pose = Pose()  # of the robot, in the zones' frame
    age: float = 0.0  # s, of that pose


@dataclass(frozen=True, slots=True)
class WithoutZones:
    """The operator lets a robot drive that cannot tell where its zones are, until it can."""


@dataclass(frozen=True, slots=True)
class Reset:
    """Ends the latches, and forgets nothing."""


@dataclass(frozen=True, slots=True)
class Release:
    """The operator says that what the camera or the memory stops the robot for is harmless."""

    drop: bool = False  # the operator has also said that a drop which a camera sees is none
    case_id: str = ""  # if it answers a question, the case that this was about


@dataclass(frozen=True, slots=True)
class Restore:
    """The latches that were set when the arbiter last ran, and `told_to_stop` if it was."""

    latches: tuple[str, ...]
    last_stop: int = 0  # the number of the last stop
    stopped: str = ""  # when it was told to stop, in words
    fault: str = ""  # why a stop may have been lost, which counts as an emergency stop


@dataclass(frozen=True, slots=True)
class KeptHazard:
    sensor: str
    sense: Sense
    finding: Finding
    points: tuple[float, ...]  # x and y of each, in the robot's frame


@dataclass(frozen=True, slots=True)
class Handover:
    """What an arbiter knew just before it died, for the one that the same launch starts again."""

    wandering: bool = False
    hazards: tuple[KeptHazard, ...] = ()  # those nearby that it may not see again
    velocity: Velocity = Velocity()  # left at zero while there is none


@dataclass(frozen=True, slots=True)
class Startup:
    """The nodes that are not up yet, in words. An empty text says that all are."""

    waiting_for: str
    lacks_watchdog: bool = False


@dataclass(frozen=True, slots=True)
class Change:
    """New values for settings, by dotted name, such as `mode` or `robot.max_speed`."""

    values: dict[str, object]


@dataclass(frozen=True, slots=True)
class WiringFault:
    """A fault in the ROS graph that makes driving unsafe. An empty reason says it is mended."""

    reason: str


Input = (
    Judgment
    | Verdict
    | Command
    | Order
    | Odometry
    | Battery
    | EmergencyStop
    | Override
    | Docking
    | KeepOut
    | WithoutZones
    | Reset
    | Release
    | Restore
    | Handover
    | Startup
    | Change
    | WiringFault
)
