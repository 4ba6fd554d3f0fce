"""The velocity of a base whose driver fills in the pose of its odometry and not the twist."""

from __future__ import annotations

import cmath
from dataclasses import dataclass, field

from .geometry import Pose, Velocity, wrap
from .inputs import Odometry

SPAN = 0.08  # s over which poses give a velocity
FASTEST = 5.0  # m/s or rad/s; a pose that changes faster has jumped
STILL = 1e-3  # m/s or rad/s; drivers fill a twist that they do not measure with rounding errors


def is_still(twist: Velocity) -> bool:
    return twist.speed < STILL and abs(twist.turn) < STILL


def is_same(one: Pose, other: Pose) -> bool:
    """But for rounding errors."""
    return abs(one.x - other.x) + abs(one.y - other.y) + abs(one.yaw - other.yaw) < 1e-6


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
        said, posed = odometry.velocity, self._by_poses
        if is_still(said):
            return posed
        # Some take the turn from a gyro, and leave the rest out.
        return Velocity(posed.x, posed.y, said.turn) if said.speed < STILL else said
