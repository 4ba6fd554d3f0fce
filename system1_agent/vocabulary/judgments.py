"""What a judge makes of a reading."""

from dataclasses import dataclass
from typing import NamedTuple

from .words import Finding, Sense, Status


class Sector(NamedTuple):
    """A wedge of floor with its tip at the judgment's origin.

    It is free from `near` up to `distance`; `finding` and `confidence` say what lies there. So a
    confident FREE marks the end of the sensor's sight, and a doubtful one where the doubt begins.
    An UNKNOWN sector shows nothing to be free.
    """

    finding: Finding
    bearing: float  # the wedge's middle, anticlockwise from the robot's forward direction
    width: float
    distance: float
    confidence: float = 1.0
    near: float = 0.0


@dataclass(frozen=True, slots=True)
class Judgment:
    sensor: str
    sense: Sense
    captured: float  # s, by the robot's clock
    valid_for: float
    status: Status = Status.OK
    label: str = ""  # one word for the whole reading, which users' rules can match
    confidence: float = 1.0  # in the label
    reason: str = ""
    x: float = 0.0  # the origin of the sectors, in the robot's frame
    y: float = 0.0
    sectors: tuple[Sector, ...] = ()
    # How long readings have been identical, where motion should change them. The arbiter knows
    # whether the robot moved meanwhile, so it is the arbiter that calls a sensor frozen.
    unchanged_for: float = 0.0
    warning: str = ""  # a fault that the judge works round
    z: float = 0.0  # the sensor's height; rangers clear only what was found at their own
    speed_limit: float = 0.0  # m/s that what it has detected allows; 0 sets no limit
    turn_rate: float | None = None  # rad/s anticlockwise, by a gyroscope

    @property
    def overhead(self) -> float:
        """The distance within which a depth sensor sees the floor, and not the robot's whole
        height. It says so with a last sector that is UNKNOWN and has no width. An obstacle that
        would leave the view by its top has this distance as its `near`."""
        last = self.sectors[-1] if self.sectors else None
        return last.distance if last and last.finding is Finding.UNKNOWN and not last.width else 0.0
