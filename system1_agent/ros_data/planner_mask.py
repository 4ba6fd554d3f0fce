"""The keep-out zones as a path planner needs them: a little wider, and never round the robot."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..arbitration.safety.zone_checks import CLEARANCE
from ..vocabulary import Pose
from .keep_out import Mask

STEP = 0.1  # m by which a zone gives way, since Nav2 logs each new mask


class PlannerMask:
    """Nav2 plans no path from inside a zone, and the arbiter allows only the way out. So the zone
    that holds the robot shrinks to what lies deeper in it, and grows back as the robot leaves."""

    def __init__(self, zones: Mask, reach: float) -> None:
        import cv2  # here, since only a robot with Nav2 should pay for it

        self._reach, rim = reach + CLEARANCE, math.ceil((reach + 3 * CLEARANCE) / zones.cell)
        cells = np.pad(zones.forbidden, rim).astype(np.uint8)
        inside, outside = (cv2.distanceTransform(c, cv2.DIST_L2, 0) for c in (cells, 1 - cells))
        self._depths = (np.where(cells, inside, 1 - outside) - 0.5) * zones.cell
        self._zones = cv2.connectedComponents((self._depths > -rim * zones.cell).astype("u1"))[1]
        corner = Pose(zones.origin.x - rim * zones.cell, zones.origin.y - rim * zones.cell)
        self._whole = Mask(self._depths > -CLEARANCE, zones.cell, corner)
        self._given_way, self._mask = (0, 0), self._whole

    def around(self, pose: Pose | None) -> Mask:
        """The same object, for as long as nothing changes."""
        whole, given_way = self._whole, (0, 0)
        if pose:
            offsets = pose.y - whole.origin.y, pose.x - whole.origin.x
            row, column = (math.floor(each / whole.cell) for each in offsets)
            if 0 <= row < len(self._depths) and 0 <= column < self._depths.shape[1]:
                steps = math.ceil((self._depths[row, column] + self._reach + CLEARANCE) / STEP)
                given_way = (self._zones[row, column], steps) if steps > 0 else given_way
        if given_way != self._given_way:
            self._given_way, (zone, steps) = given_way, given_way
            freed = (self._zones == zone) & (self._depths < steps * STEP - CLEARANCE)
            self._mask = replace(whole, forbidden=whole.forbidden & ~freed)
        return self._mask
