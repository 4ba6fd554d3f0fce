"""Takes the robot's own body out of a sensor's points, and tells what floor it hides."""

from __future__ import annotations

import math

import numpy as np

from ...settings.robot import RobotSettings
from ...vocabulary import Mount
from .grid import Array

BEARINGS = 180
LEAST_POINTS = 4  # in a sector; fewer may be strays, which hide nothing


class OwnBody:
    def __init__(self, robot: RobotSettings, mount: Mount) -> None:
        self.robot, self.mount = robot, mount
        rays = np.exp(1j * np.linspace(-math.pi, math.pi, BEARINGS + 1))
        self._outline = _outline(robot, rays)  # its distance from the centre at each bearing
        self._reach = float(self._outline.max()) + math.hypot(mount.x, mount.y)

    def apart(self, points: Array, sectors: int) -> tuple[Array, Array]:
        """The other points, and for each sector the distance up to which the floor is hidden."""
        mount, hidden = self.mount, np.zeros(sectors)
        near = np.flatnonzero(points[0] ** 2 + points[1] ** 2 < self._reach**2)
        places = points[0, near] + 1j * points[1, near]
        on_robot = places * np.exp(1j * mount.yaw) + complex(mount.x, mount.y)
        bearing = np.rint((np.angle(on_robot) / math.tau + 0.5) * BEARINGS).astype(int)
        is_own = (np.abs(on_robot) < self._outline[bearing]) & (
            points[2, near] > self.robot.max_step
        )
        if not is_own.any():
            return points, hidden
        is_below = is_own & (points[2, near] < mount.z)
        places, heights = places[is_below], points[2, near[is_below]]
        sector = ((np.angle(places) / math.tau + 0.5) * sectors).astype(int) % sectors
        np.maximum.at(hidden, sector, np.abs(places) * mount.z / (mount.z - heights))
        hidden *= np.bincount(sector, minlength=sectors) >= LEAST_POINTS
        return np.delete(points, near[is_own], axis=1), hidden


def _outline(robot: RobotSettings, rays: Array) -> Array:
    if not (corners := np.array(robot.corners)).size:
        return np.full(len(rays), robot.radius)
    starts, ends = corners / rays[:, None], np.roll(corners, -1) / rays[:, None]
    with np.errstate(all="ignore"):
        crossing = (starts.conjugate() * ends).imag / (ends.imag - starts.imag)
    is_met = (starts.imag * ends.imag <= 0) & (crossing > 0)
    return np.asarray(np.where(is_met, crossing, np.inf).min(axis=1))
