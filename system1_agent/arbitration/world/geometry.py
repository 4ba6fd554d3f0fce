"""Points on the floor are complex numbers, x + iy, so that a rotation is a multiplication."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...vocabulary import Velocity

Points = NDArray[np.complex128]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
P = TypeVar("P", complex, Points)

NO_POINTS: Points = np.empty(0, np.complex128)
POSE_STEP, LEVER, MOST_POSES = 0.04, 0.5, 50  # m by which a point so many m away may shift


class FixedPose(NamedTuple):
    """Where the robot is in the arbiter's own fixed frame. The yaw is never wrapped."""

    position: complex = 0j
    yaw: float = 0.0
    travelled: float = 0.0

    def to_fixed(self, points: P) -> P:
        return points * cmath.rect(1, self.yaw) + self.position

    def to_robot(self, points: P) -> P:
        return (points - self.position) * cmath.rect(1, -self.yaw)

    def to(self, other: FixedPose) -> FixedPose:
        """The other, as seen from this one."""
        return FixedPose(self.to_robot(other.position), other.yaw - self.yaw)

    def then(self, step: FixedPose) -> FixedPose:
        return FixedPose(self.to_fixed(step.position), self.yaw + step.yaw, self.travelled)

    def after(self, velocity: Velocity, duration: float) -> FixedPose:
        turn = velocity.turn * duration
        step = complex(velocity.x, velocity.y) * duration * cmath.rect(1, self.yaw + turn / 2)
        return FixedPose(self.position + step, self.yaw + turn, self.travelled)

    def along(self, velocity: Velocity, duration: float) -> list[FixedPose]:
        """Every pose that it passes meanwhile."""
        way = (velocity.speed + abs(velocity.turn) * LEVER) * duration
        times = np.linspace(0, duration, min(math.ceil(way / POSE_STEP), MOST_POSES) + 1)
        poses = [self]
        for step in np.diff(times).tolist():
            poses.append(poses[-1].after(velocity, step))
        return poses

    def moved_from(self, other: FixedPose) -> float:
        """Metres and radians together."""
        return abs(self.position - other.position) + abs(self.yaw - other.yaw)


def joined(groups: Sequence[Points]) -> Points:
    if len(groups) > 1:
        return np.concatenate(groups)
    return groups[0] if groups else NO_POINTS


def gaps(points: Points, others: Points) -> Floats:
    """From each point to the nearest of the others."""
    nearest: Floats = np.minimum.reduce(np.abs(points[:, None] - others), axis=1, initial=np.inf)
    return nearest


def along_arc(travel: Floats, curvature: float) -> Points:
    """Where something is after each distance, if it sets off along x."""
    if abs(curvature) < 1e-6:
        return travel.astype(np.complex128)
    arc: Points = (np.exp(1j * curvature * travel) - 1) / (1j * curvature)
    return arc
