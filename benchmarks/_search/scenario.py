"""All that one drive of the search depends on, as data that prints on one line.

The robot starts at the origin and faces along x. Each default is the plainest value, so a scenario
shrinks toward its defaults, and prints without them.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pydantic import ConfigDict, TypeAdapter, with_config

from system1_agent.vocabulary import InputError

FOR_EVER = 99.0  # s

SensorKind = Literal[
    "sonar", "cliff", "lidar", "depth", "cloud", "lidar3d", "camera",
    "bumper", "create3", "imu", "detector",
]  # fmt: skip
Flaw = Literal["dead", "empty", "frozen", "late", "masked", "lossy", "ghost", "turned"]
Event = Literal[
    "estop", "stop", "reset", "release", "docking", "lift", "restart", "reboot", "stall", "clock",
    "pose_jumps", "pose_lags", "pose_dies", "odometry_dies", "odometry_lags", "odometry_resets",
]  # fmt: skip
Blank = Literal["inf", "nan", "zero", "beyond"]  # what a driver sends where it has no range


@dataclass(frozen=True)
class Robot:
    radius: float = 0.15  # or half the width
    length: float = 0.0  # zero for a round body
    height: float = 0.4
    drive: Literal["differential", "omnidirectional", "car_like"] = "differential"
    max_speed: float = 0.5
    braking: float = 1.0
    reaction_time: float = 0.1
    mode: Literal["guard", "assist", "auto"] = "guard"
    odometry: Literal["right", "no twist", "absent"] = "right"
    nearly_zero: float = 0.0  # what its drivers send for zero

    @property
    def front(self) -> float:
        return self.length / 2 or self.radius


@dataclass(frozen=True)
class Sensor:
    kind: SensorKind
    name: str
    bearing: float = 0.0  # where on the rim it sits, and where it looks
    inset: float = 0.01  # m from the rim toward the centre
    z: float = 0.2
    pitch: float = 0.0
    width: float = 1.2  # rad
    least: float = 0.02  # m
    delay: float = 0.05
    blank: Blank = "inf"


@dataclass(frozen=True)
class Thing:
    """A box. A small one is a post, a wide one a wall, and one with a bottom an overhang."""

    x: float
    y: float = 0.0
    yaw: float = 0.0
    depth: float = 0.2
    width: float = 0.4
    top: float = 1.0
    bottom: float = 0.0
    speed: float = 0.0  # along its yaw
    is_person: bool = False


@dataclass(frozen=True)
class Edge:
    """The floor is lower beyond the line that lies at this distance in this direction."""

    distance: float
    bearing: float = 0.0
    depth: float = 0.1


@dataclass(frozen=True)
class Zone:
    x: float
    y: float = 0.0
    radius: float = 1.0
    via_odometry: bool = True  # the localiser corrects the odometry, or else gives the whole pose


@dataclass(frozen=True)
class Leg:
    """One command, for so many metres, or radians if it only turns, or seconds if it is zero."""

    amount: float = 1.0
    x: float = 0.0
    y: float = 0.0
    turn: float = 0.0


@dataclass(frozen=True)
class Incident:
    """A flaw of one sensor's driver, or an event."""

    kind: Flaw | Event
    sensor: str = ""
    near: float = FOR_EVER  # it is set off when a hazard is first so near the body,
    after: float = 0.0  # and begins so much later
    lasts: float = FOR_EVER
    every: float = 0.0  # s after which a flaw comes again
    amount: float = 0.5  # a delay, a share, a ghost's range, or how far the robot or a clock moves
    toward: float = 0.0  # rad
    # The part of the view that is masked or shows a ghost: its middle and size, from 0 to 1.
    across: float = 0.5
    down: float = 0.5
    size: float = 0.25
    blank: Blank = "nan"


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True)
class Scenario:
    robot: Robot = Robot()
    sensors: tuple[Sensor, ...] = ()
    things: tuple[Thing, ...] = ()
    edges: tuple[Edge, ...] = ()
    zones: tuple[Zone, ...] = ()
    legs: tuple[Leg, ...] = ()
    incidents: tuple[Incident, ...] = ()
    noise: int = 0  # the seed of the sensors' noise

    def __str__(self) -> str:
        return _JSON.dump_json(self, exclude_defaults=True).decode()

    @staticmethod
    def parse(text: str) -> Scenario:
        scenario = _JSON.validate_json(text)
        names = {"", *(each.name for each in scenario.sensors)}
        if unknown := {each.sensor for each in scenario.incidents} - names:
            raise InputError(f"an incident names the sensor {min(unknown)}, which it does not have")
        if any(each.kind == "cliff" and each.pitch <= 0 for each in scenario.sensors):
            raise InputError("a cliff sensor needs a pitch above zero")
        if scenario.robot.radius <= 0:
            raise InputError("the robot needs a radius above zero")
        return scenario


_JSON: TypeAdapter[Scenario] = TypeAdapter(Scenario)
