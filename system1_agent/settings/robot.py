"""Settings of the robot's body, motors and place in the stack."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import combinations

from ..vocabulary import InputError, Word
from .fields import setting
from .sensor import check_graph_name

_COMMANDS = ("twist", "stamped", "ackermann")


class DriveType(Word):
    DIFFERENTIAL = "differential"
    OMNIDIRECTIONAL = "omnidirectional"
    CAR_LIKE = "car_like"


@dataclass(frozen=True, kw_only=True)
class RobotSettings:
    radius: float = setting(0.15, "the radius of a round robot, in m", least=0.01, most=3)
    footprint: tuple[float, ...] = setting(
        (), "the corners of a polygon, as x and y in m, in place of `radius`", least=-3, most=3
    )
    height: float | None = setting(
        None,
        "its height in m, so that it drives under what is higher; by default 1 m",
        above=0,
        most=3,
    )
    max_step: float = setting(
        0.015, "the highest step that it drives over, in m", least=0, most=0.5
    )
    max_slope: float = setting(
        0.15, "the steepest ramp that it drives on, in rad", least=0, most=0.8
    )
    drive: DriveType = setting(
        DriveType.DIFFERENTIAL, "`car_like` works in `observe` and `guard` mode"
    )
    wheelbase: float = setting(
        0.0, "for `ackermann` commands, the distance between the axles, in m", least=0, most=5
    )
    max_speed: float = setting(0.5, "the top speed, in m/s", above=0, most=5)
    max_turn_rate: float = setting(1.5, "the top turn rate, in rad/s", above=0, most=20)
    braking: float = setting(
        1.0, "the deceleration that the robot always achieves, in m/s²", least=0.05, most=20
    )
    acceleration: float = setting(
        1.0, "how fast the speed rises again after a stop, in m/s²", least=0.05, most=20
    )
    reaction_time: float = setting(
        0.1, "the time from a command until the motors follow it, in s", least=0, most=2
    )
    min_speed: float = setting(
        0.0, "the lowest speed at which the motors turn, in m/s", least=0, most=1
    )
    speed_error: float = setting(
        0.3,
        "the share by which a robot without odometry may be faster than its command",
        least=0,
        most=1,
    )
    margin: float = setting(
        0.10, "the distance that it keeps from a hazard ahead, in m", least=0, most=2
    )
    side_margin: float = setting(
        0.04, "the distance that it keeps to the sides, in m; at most `margin`", least=0, most=2
    )
    creep_margin: float | None = setting(
        None,
        "the distance at which it creeps past what a lidar sees, in m; by default a quarter of "
        "`side_margin`",
        least=0,
        most=2,
    )
    wheel_reach: float | None = setting(
        None,
        "the distance from the centre to the foremost wheel or caster, in m; by default half "
        "way to the rim",
        least=0,
        most=3,
    )
    keep_curvature: bool = setting(True, "false lets it keep turning while it brakes")
    blind_speed: float = setting(
        0.1, "the top speed in a direction that no sensor covers, in m/s", least=0, most=5
    )
    no_drops: bool = setting(
        False, "true where it can reach no stairs or ledge, so it may go where no sensor looks down"
    )
    slow_speed: float = setting(
        0.15, "the speed when a rule slows the robot, in m/s", above=0, most=5
    )
    creep_speed: float = setting(0.08, "the speed when it creeps, in m/s", above=0, most=5)
    wander_speed: float = setting(
        0.3, "the speed of its own driving in `auto` mode, in m/s", above=0, most=5
    )
    base_frame: str = setting("base_link", "the frame that mounts are given in")

    def __post_init__(self) -> None:
        if self.min_speed > self.max_speed:
            raise InputError("min_speed must not be above max_speed")
        if not self.footprint:
            return
        if len(self.footprint) % 2 or not 6 <= len(self.footprint) <= 64:
            raise InputError("footprint must hold x and y of 3 to 32 corners")
        corners = self.corners
        edges = list(zip(corners, corners[1:] + corners[:1], strict=True))
        if any(a == b for a, b in edges):
            raise InputError("footprint has the same corner twice; it closes by itself")
        if any(_straddles(e, f) and _straddles(f, e) for e, f in combinations(edges, 2)):
            raise InputError("footprint crosses itself; list its corners in order")
        angles = [cmath.phase(b / a) if a and b else math.pi for a, b in edges]
        if abs(sum(angles)) < math.pi or max(map(abs, angles)) > math.pi - 1e-6:
            raise InputError("footprint must surround the robot's centre")

    @property
    def half_width(self) -> float:
        return max(map(abs, self.footprint[1::2]), default=self.radius)

    @property
    def corners(self) -> list[complex]:
        return [complex(*self.footprint[i : i + 2]) for i in range(0, len(self.footprint), 2)]


def _straddles(edge: tuple[complex, complex], line: tuple[complex, complex]) -> bool:
    first, second = (((end - line[0]) / (line[1] - line[0])).imag for end in edge)
    return first * second < -1e-12


@dataclass(frozen=True, kw_only=True)
class CmdVelSettings:
    input: str = setting("twist", "the type of `cmd_vel_in`", choices=_COMMANDS)
    output: str = setting("twist", "the type of `cmd_vel`", choices=_COMMANDS)
    timeout: float = setting(
        0.5, "the time without a command after which the robot stops, in s", above=0, most=10
    )


@dataclass(frozen=True, kw_only=True)
class TopicSettings:
    cmd_vel_in: str = setting("cmd_vel_in", "where the driver's commands come")
    cmd_vel: str = setting("cmd_vel", "what the base listens to")
    odom: str = setting("odom", "where odometry comes")
    battery_state: str = setting("battery_state", "where the battery's state comes")

    def __post_init__(self) -> None:
        for usual, name in asdict(self).items():
            check_graph_name(usual, name)

    def remaps(self, given: Iterable[tuple[str, str]] = ()) -> dict[str, str]:
        """As ROS's rules, of which the first that matches counts. So those `given` come first."""
        rules: dict[str, str] = {}
        for old, new in (*given, *((u, n) for u, n in asdict(self).items() if u != n)):
            rules.setdefault(old, new)
        return rules
