"""Places and velocities, in metres and radians, with x forward, y left and z up (REP-103)."""

from __future__ import annotations

import math
from dataclasses import dataclass


def wrap(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return math.remainder(angle, math.tau)


@dataclass(frozen=True, slots=True)
class Velocity:
    x: float = 0.0
    y: float = 0.0
    turn: float = 0.0

    @property
    def speed(self) -> float:
        return math.hypot(self.x, self.y)

    @property
    def direction(self) -> float:
        return math.atan2(self.y, self.x)

    @property
    def is_zero(self) -> bool:
        return not (self.x or self.y or self.turn)

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.speed + self.turn)

    def scaled(self, factor: float) -> Velocity:
        if not factor:
            return Velocity()
        return Velocity(self.x * factor, self.y * factor, self.turn * factor)


@dataclass(frozen=True, slots=True)
class Pose:
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0


@dataclass(frozen=True, slots=True)
class Mount:
    """Where a sensor sits. `z` is its height above the floor; a positive pitch looks down."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0
