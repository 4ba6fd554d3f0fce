"""The velocity of a base whose driver fills in the pose of its odometry and not the twist."""

from __future__ import annotations

import cmath
from dataclasses import dataclass, field

from .geometry import Velocity, wrap
from .inputs import Odometry

SPAN = 0.08  # s over which poses give a velocity
FASTEST = 5.0  # m/s or rad/s; a pose that changes faster has jumped


@dataclass
class Twists:
    _earlier: Odometry | None = None
    _by_poses: Velocity = field(default_factory=Velocity)

    def velocity(self, odometry: Odometry) -> Velocity:
        earlier = self._earlier or odometry
        span, old, new = odometry.stamp - earlier.stamp, earlier.pose, odometry.pose
        if span >= SPAN and cmath.isfinite(new.yaw - old.yaw):
            turn = wrap(new.yaw - old.yaw)
            shift = complex(new.x - old.x, new.y - old.y) * cmath.rect(1, -old.yaw - turn / 2)
            if abs(shift) < FASTEST * span and abs(turn) < FASTEST * span:
                self._by_poses = Velocity(shift.real, shift.imag, turn).scaled(1 / span)
        if not 0 < span < SPAN:
            self._earlier = odometry
        return self._by_poses if odometry.velocity.is_zero else odometry.velocity
