"""Outlines on the floor, as arrays of complex corners, and the true distances between them."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from ..settings.robot import RobotSettings
from ..vocabulary import Pose

Outline = NDArray[np.complex128]

TOUCHING = 0.001
FAR = 5.0


def ellipse(length: float, width: float) -> Outline:
    angles = np.linspace(0, math.tau, 48, endpoint=False)
    return np.asarray(np.cos(angles) * length / 2 + 1j * np.sin(angles) * width / 2)


def rectangle(length: float, width: float) -> Outline:
    corner = complex(length, width) / 2
    return np.array([corner, -corner.conjugate(), -corner, corner.conjugate()])


def footprint(robot: RobotSettings) -> Outline:
    if robot.footprint:
        return np.array(robot.corners)
    return ellipse(2 * robot.radius, 2 * robot.radius)


def placed(outline: Outline, pose: Pose) -> Outline:
    return outline * cmath.rect(1, pose.yaw) + complex(pose.x, pose.y)


def distance(one: Outline, other: Outline) -> float:
    """Between two outlines that do not cross. One may lie inside the other."""
    return min(_corners_to_sides(one, other), _corners_to_sides(other, one))


def distance_along(moving: Outline, heading: float, fixed: Outline) -> float:
    """How far one outline can go straight before it touches the other; FAR if it misses."""
    gone = 0.0
    while (free := distance(moving + cmath.rect(gone, heading), fixed)) > TOUCHING:
        gone += free
        if gone > FAR:
            return FAR
    return gone + free


def _corners_to_sides(corners: Outline, outline: Outline) -> float:
    sides = np.roll(outline, -1) - outline
    offsets = corners[:, None] - outline
    return float(np.abs(offsets - np.clip((offsets / sides).real, 0, 1) * sides).min())
