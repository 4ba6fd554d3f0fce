"""Where on the floor one judgment's sectors and findings lie."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence

import numpy as np

from ...settings import Settings
from ...vocabulary import Finding, Judgment, Sector, Sense
from ..safety.footprint import Footprint
from .geometry import FixedPose, Points
from .hazards import Hazard
from .wedges import Wedges

NEAR_EDGE = 0.04  # m beyond a blind zone, or a picture's bottom edge, in which things are missed
NO_BLIND_ZONE = 0.05  # m up to which a ranger's own judge takes care of it
SPACING = 0.03  # m between the points of an arc
MAX_ARC_STEPS = 24
BEYOND_RIM = 1.02  # times its distance, at which what is felt lies
NARROW = 0.06  # rad; one point serves for such a sector


class Observation:
    """One judgment, laid on the floor. Hazards beyond `reach` are left out."""

    def __init__(
        self, judgment: Judgment, pose: FixedPose, settings: Settings, body: Footprint, reach: float
    ) -> None:
        self.judgment, self.sensor = judgment, judgment.sensor
        self.pose = pose  # where the robot was at the capture
        self.settings, self.body, self.reach = settings, body, reach
        self.sure = settings.confidence.sure
        self.sectors = [each for each in judgment.sectors if each.finding is not Finding.UNKNOWN]
        self.wedges = Wedges.of(judgment, self.sectors, pose)
        self.is_unconfirmed = (
            judgment.sense is Sense.RANGE
            and settings.sensors[self.sensor].has_false_echoes
            and any(each.confidence < self.sure for each in self.sectors)
        )

    def hazards(self, sectors: Sequence[Sector]) -> list[Hazard]:
        """One for each finding and tier of confidence."""
        sure, unsure = self.sure, self.settings.confidence.unsure
        groups: dict[tuple[Finding, int], list[Sector]] = {}
        for sector in sectors:
            finding, _, _, distance, confidence, _ = sector
            if distance <= self.reach and (finding is not Finding.FREE or confidence < sure):
                tier = (confidence >= sure) + (confidence >= unsure)
                groups.setdefault((finding, tier), []).append(sector)
        return [
            self.hazard(finding, min(each.confidence for each in group), self._arcs(group))
            for (finding, _), group in groups.items()
        ]

    def hazard(self, finding: Finding, confidence: float, points: Points) -> Hazard:
        j = self.judgment
        return Hazard(j.sensor, j.sense, finding, confidence, points, self.pose, j.captured, j.z)

    def _arcs(self, sectors: list[Sector]) -> Points:
        """Points along the far edge of each sector: an echo lies somewhere on its arc.

        In plain Python, which for one sonar's few points is several times quicker than NumPy.
        """
        mount, inner = complex(self.judgment.x, self.judgment.y), self.body.inner_radius
        origin, yaw, points = self.pose.to_fixed(mount), self.pose.yaw, []
        for _, bearing, width, distance, _, _ in sectors:
            if distance < 2 * inner and abs(mount) < inner:
                # A point deep in the body is one that every motion leaves, so it goes to the rim.
                along = mount * cmath.rect(1, -bearing)
                distance = max(distance, math.sqrt(inner**2 - along.imag**2) - along.real)
            if width < NARROW:
                points.append(origin + cmath.rect(distance, yaw + bearing))
                continue
            steps = min(int(width * distance / SPACING) + 1, MAX_ARC_STEPS)
            first = yaw + bearing - width / 2
            points += [
                origin + cmath.rect(distance, first + width * i / steps) for i in range(steps + 1)
            ]
        return np.array(points, np.complex128)


def spot_of(judgment: Judgment, sector: Sector) -> complex:
    """The middle of a sector's far edge, in the robot's frame at the capture."""
    return complex(judgment.x, judgment.y) + cmath.rect(sector.distance, sector.bearing)


def touched(body: Footprint, bearing: float, width: float) -> Points:
    return body.rim(bearing + np.linspace(-0.5, 0.5, 9) * min(width, math.tau)) * BEYOND_RIM
