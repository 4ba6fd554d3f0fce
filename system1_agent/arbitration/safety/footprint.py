"""The robot's outline, round or polygonal."""

from __future__ import annotations

import cmath

import numpy as np

from ...settings.robot import RobotSettings
from ...vocabulary import Velocity
from ..world.geometry import Floats, Points


class Footprint:
    def __init__(self, robot: RobotSettings) -> None:
        self._corners = robot.corners
        self.is_round = not self._corners
        self.reach = max(map(abs, self._corners), default=robot.radius)
        self.half_width = robot.half_width
        self._edges = list(zip(self._corners, self._corners[1:] + self._corners[:1], strict=True))
        self.inner_radius = -self.gap(0j)

    def clearance(self, points: Points) -> Floats:
        """The distance from the outline to each point; negative inside it."""
        if self.is_round:
            return np.abs(points) - self.reach
        distance = np.full(points.shape, np.inf)
        inside = np.zeros(points.shape, bool)
        for start, end in self._edges:
            length = abs(end - start)
            along = (points - start) * ((end - start).conjugate() / length)
            np.minimum(distance, np.abs(along - np.clip(along.real, 0, length)), out=distance)
            spans = (start.imag > points.imag) != (end.imag > points.imag)
            inside ^= spans & ((along.imag > 0) == (end.imag > start.imag))
        return np.where(inside, -distance, distance)

    def gap(self, point: complex) -> float:
        """The clearance of one point."""
        if self.is_round:
            return abs(point) - self.reach
        return float(self.clearance(np.array([point]))[0])

    def extent(self, direction: float) -> float:
        """How far the body sticks out that way."""
        unit = cmath.rect(1, -direction)
        return max(((corner * unit).real for corner in self._corners), default=self.reach)

    def aside(self, direction: float) -> float:
        """How far it sticks out across that way, on its wider side."""
        return max(self.extent(direction + cmath.pi / 2), self.extent(direction - cmath.pi / 2))

    def rim(self, bearings: Floats) -> Points:
        """Where the outline lies at these bearings from the centre."""
        units: Points = np.exp(1j * bearings)
        radii = np.linspace(self.inner_radius, self.reach, 1 if self.is_round else 40)
        rays = radii[:, None] * units
        rim: Points = rays[np.abs(self.clearance(rays)).argmin(axis=0), np.arange(len(units))]
        return rim

    def sweep_speed(self, velocity: Velocity) -> float:
        """How fast the outline moves over the floor. A circle that spins sweeps nothing."""
        centre = complex(velocity.x, velocity.y)
        speeds = (abs(centre + 1j * velocity.turn * corner) for corner in self._corners)
        return max(speeds, default=abs(centre))

    def pace(self, velocity: Velocity) -> float:
        """One speed for any motion, spinning included: what a cap on speed is held against."""
        return max(velocity.speed, abs(velocity.turn) * self.inner_radius)
