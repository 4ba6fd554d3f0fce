"""What Nav2's parameters say of the robot, and where that conflicts with the robot file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import yaml

from ..arbitration.safety.footprint import Footprint
from ..settings import Settings
from ..settings.robot import RobotSettings
from ..vocabulary import Entry, InputError, Problem, warning

Parameters = Mapping[str, Mapping[str, Any]]  # by node, and then by dotted name
Limit = tuple[float, str, str]  # a value, the controller's name for it, and the robot file's

COSTMAPS = ("local_costmap/local_costmap", "global_costmap/global_costmap")
CONTROLLER = "controller_server"
NODES = (*COSTMAPS, CONTROLLER)
LAYER = "system1_layer"
# Of DWB, Regulated Pure Pursuit, MPPI and the graceful controller.
LIMITS = {
    "max_speed": "max_vel_x|max_speed_xy|desired_linear_vel|vx_max|v_linear_max",
    "max_turn_rate": "max_vel_theta|rotate_to_heading_angular_vel|wz_max|v_angular_max",
}
WANTED = re.compile(rf"robot_radius|footprint\w*|plugins|\w+\.({'|'.join(LIMITS.values())})")
PADDING = 0.01  # m, Nav2's default
ROUNDING = 0.005  # m/s or rad/s
_SET_UP = "system1 nav2 writes a copy of Nav2's parameter file that mends this"


def nav2_entries(nav2: Parameters) -> dict[str, Entry]:
    """For the `robot` section of a new robot file, by the setting that each replaces."""
    entries, why = {}, "as Nav2 has it"
    if body := _body(nav2.get(COSTMAPS[0], {})):
        key, size = ("footprint", body.footprint) if body.footprint else ("radius", body.radius)
        entries["radius"] = Entry(key, size, f"m, {why}; measure it", True)
    # The highest of each comes last.
    return entries | {key: Entry(key, value, why) for value, _, key in sorted(_limits(nav2))}


def nav2_problems(settings: Settings, nav2: Parameters) -> Iterator[Problem]:
    robot = settings.robot
    for value, name, key in too_fast(robot, nav2):
        symptom = f"its {name} is {value:g}, and robot.{key} only {getattr(robot, key):g}"
        yield warning("Nav2", f"{symptom}, so the robot lags its plan", _SET_UP)
    bearings = np.linspace(0, 2 * np.pi, 72)
    for node in filter(nav2.__contains__, COSTMAPS):
        costmap, title = nav2[node], node.partition("/")[0]
        if LAYER not in (costmap.get("plugins") or ()):
            yield warning("Nav2", f"its {title} does not learn what holds the robot", _SET_UP)
        if body := _body(costmap):
            theirs, ours = Footprint(body), Footprint(robot)
            excess = max(ours.extent(each) - theirs.extent(each) for each in bearings)
            padding = costmap.get("footprint_padding")
            if excess > (padding if isinstance(padding, float) else PADDING) + 1e-6:
                symptom = (
                    f"its {title} takes the robot to reach {excess:.3f} m less far than the robot "
                    "file does, so it plans through gaps that the arbiter refuses"
                )
                yield warning("Nav2", symptom, "measure the robot, and give both that size")


def too_fast(robot: RobotSettings, nav2: Parameters) -> list[Limit]:
    return [(v, name, key) for v, name, key in _limits(nav2) if v > getattr(robot, key) + ROUNDING]


def _limits(nav2: Parameters) -> Iterator[Limit]:
    for name, value in nav2.get(CONTROLLER, {}).items():
        for key, names in LIMITS.items():
            is_sane = isinstance(value, float) and 0 < value <= 5
            if is_sane and re.fullmatch(names, name.rpartition(".")[2]):
                yield float(value), name, key


def _body(costmap: Mapping[str, Any]) -> RobotSettings | None:
    """As in Nav2, a footprint that cannot be read leaves the radius in force."""
    with suppress(InputError, ValueError, TypeError, yaml.YAMLError):
        corners = [(float(x), float(y)) for x, y in yaml.safe_load(str(costmap.get("footprint")))]
        if corners:
            return RobotSettings(footprint=sum(dict.fromkeys(corners), ()))
    radius: Any = costmap.get("robot_radius")
    is_sane = isinstance(radius, float) and 0.01 <= radius <= 3
    return RobotSettings(radius=float(radius)) if is_sane else None
