"""The strip of floor on which the operator has called one hazard harmless."""

from __future__ import annotations

import cmath
from typing import NamedTuple

import numpy as np

from ...vocabulary import Velocity
from ..safety.envelope import Envelope
from .geometry import FixedPose, Mask
from .hazards import Hazard

BEFORE, BEYOND, BESIDE = 0.15, 0.5, 0.1  # m from the hazard's nearest point, and from the lane
LASTS = 2.0  # m of travel


class OperatorRelease(NamedTuple):
    start: FixedPose  # in the middle of the lane, level with the hazard
    half_width: float
    drop: bool

    @classmethod
    def of(
        cls, spot: complex, way: Velocity, pose: FixedPose, envelope: Envelope, drop: bool
    ) -> OperatorRelease:
        """For a spot in the robot's frame."""
        direction = way.direction if way.speed else cmath.phase(spot)
        local = complex(spot) * cmath.rect(1, -direction)
        middle = pose.to_fixed(cmath.rect(local.real, direction))
        lane = envelope.footprint.aside(direction) + envelope.side_margin
        start = FixedPose(middle, pose.yaw + direction, pose.travelled)
        return cls(start, max(lane, abs(local.imag)) + BESIDE, drop)

    def holds(self, _now: float, pose: FixedPose) -> bool:
        return pose.travelled - self.start.travelled < LASTS

    def is_within(self, reach: float, pose: FixedPose) -> bool:
        return abs(self.start.position - pose.position) < BEYOND + reach

    def covers(self, hazard: Hazard) -> Mask:
        """A drop needs a release that names it, and a measured one is never covered."""
        is_named = hazard.is_releasable and (self.drop or not hazard.may_be_drop)
        local = self.start.to_robot(hazard.points)
        is_level = (local.real >= -BEFORE) & (local.real <= BEYOND)
        return is_level & (np.abs(local.imag) <= self.half_width) & is_named
