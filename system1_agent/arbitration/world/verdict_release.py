"""What a verdict's release opens: far less than the operator's, since it rests only on a picture.

It sets aside one camera's obstacles and doubts, on the square of floor that the camera had in view,
for one crossing. Drops, and all that another sense found, stand.
"""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass

import numpy as np

from ...vocabulary import Finding, Judgment
from .geometry import FixedPose, Mask
from .hazards import Hazard
from .wedges import Wedges

LASTS = 10.0  # s
CROSSING = 2.0  # sides of the square that the robot may travel
ROUGHNESS = 0.08  # m by which a camera may have put a thing outside its own view


@dataclass(frozen=True)
class VerdictRelease:
    sensor: str
    camera: FixedPose  # on the floor below it, facing its way
    side: float
    in_view: Wedges
    granted: float
    below: float = math.inf  # the confidence from which a hazard stands

    @classmethod
    def of(cls, judgment: Judgment, pose: FixedPose, side: float) -> VerdictRelease:
        """From the camera's newest judgment, and where the robot was at its capture."""
        seen = [sector for sector in judgment.sectors if sector.finding is not Finding.UNKNOWN]
        facing = cmath.phase(sum(cmath.rect(s.width, s.bearing) for s in judgment.sectors))
        below = pose.to_fixed(complex(judgment.x, judgment.y))
        camera = FixedPose(below, pose.yaw + facing, pose.travelled)
        in_view = Wedges.of(judgment, [s._replace(distance=2 * side) for s in seen], pose)
        return cls(judgment.sensor, camera, side, in_view, judgment.captured)

    def holds(self, now: float, pose: FixedPose) -> bool:
        travelled = pose.travelled - self.camera.travelled
        return now - self.granted < LASTS and travelled < CROSSING * self.side

    def is_within(self, _reach: float, _place: FixedPose) -> bool:
        """Whether the robot may be on released ground. A settled doubt is no such ground."""
        return self.below > 1

    def covers(self, hazard: Hazard) -> Mask:
        stands = hazard.finding is Finding.DROP or hazard.confidence >= self.below
        if stands or hazard.sensor != self.sensor:
            return np.zeros(len(hazard.points), bool)
        local = self.camera.to_robot(hazard.points)
        seen = self.in_view.hold(hazard.points, beside=ROUGHNESS, near=ROUGHNESS).any(axis=1)
        return np.asarray(seen & (local.real <= self.side) & (np.abs(local.imag) <= self.side / 2))
