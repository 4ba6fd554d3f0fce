"""Notices a mount that is off the robot, or from which the sensor sees the robot itself."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..arbitration.safety.footprint import Footprint
from ..arbitration.world.projection import spot_of
from ..perception.sensor_type import SensorType
from ..vocabulary import Finding, Judgment, Mount, Problem, Sector, Sense

LASTING = 0.6  # the share of judgments in which the body must show
SKIN = 0.01
MOST_OVERHANG = 0.3  # m by which a sensor may stick out of the body


def mount_problems(
    name: str, record: SensorType, mount: Mount, judgments: list[Judgment], body: Footprint
) -> Iterator[Problem]:
    offset = math.hypot(mount.x, mount.y)
    if offset > body.reach + MOST_OVERHANG:
        robot = f"a robot that reaches {body.reach:.2f} m"
        symptom = f"it is mounted {offset:.2f} m from the centre of {robot}"
        yield Problem(name, symptom, "give its mount in metres, or correct robot.radius")
    found = [[s for s in each.sectors if _is_own(each, s, body)] for each in judgments]
    if sum(map(bool, found)) > LASTING * len(judgments):
        yield record.own_body_problem(name, mount, found)


def _is_own(judgment: Judgment, sector: Sector, body: Footprint) -> bool:
    if sector.finding is not Finding.OBSTACLE:
        return False
    if judgment.sense is Sense.VISION:
        return sector.distance <= 1.05 * sector.near
    return (
        judgment.sense in (Sense.RANGE, Sense.DEPTH) and body.gap(spot_of(judgment, sector)) < SKIN
    )
