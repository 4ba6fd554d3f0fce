"""The keep-out zones near the robot, carried on by odometry while localisation is lost."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from ...vocabulary import KeepOut
from .geometry import NO_POINTS, FixedPose, Points


@dataclass
class Zones:
    outline: Points = field(default_factory=NO_POINTS.copy)  # in the fixed frame
    inside: bool = False
    lost: str = ""  # why the robot cannot tell where they are
    _nearest: float = math.inf
    _travelled: float = 0.0  # when it last could

    def take(self, given: KeepOut, pose: FixedPose) -> None:
        if given.localised:
            self.outline = pose.to_fixed(np.array(given.outline, float).view(complex))
            self.inside, self._nearest, self._travelled = (
                given.inside,
                given.nearest,
                pose.travelled,
            )
        if given.fault or (not given.localised and self._nearest == math.inf):
            self._nearest = 0.0  # one may be anywhere
        self.lost = given.fault or ("" if given.localised else "the robot is not localised")

    def least_distance(self, pose: FixedPose) -> float:
        """To any zone, whichever way the robot has gone since it was last localised."""
        return self._nearest - (pose.travelled - self._travelled)
