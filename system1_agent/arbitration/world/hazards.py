"""Hazards as points in the fixed frame, and the wedges of floor that judgments show to be free."""

from __future__ import annotations

import cmath
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...vocabulary import Finding, Judgment, Sector, Sense
from .geometry import Floats, Mask, Place, Points

SPACING = 0.03
MAX_ARC_STEPS = 24
FEW_WEDGES = 24
NARROW = 0.06  # rad; one point serves for such a sector


@dataclass(frozen=True, slots=True)
class Hazard:
    """An obstacle or a drop, or with less than sure confidence a doubt, that one sensor found.

    The finding UNKNOWN marks floor from which a depth sensor gets nothing. That may be a drop.
    """

    sensor: str
    sense: Sense
    finding: Finding
    confidence: float
    points: Points
    remembered: bool = False

    @property
    def is_measured_drop(self) -> bool:
        """Whoever measured it. What a camera calls a drop is an opinion."""
        return self.finding is Finding.DROP and self.sense is not Sense.VISION

    @property
    def is_releasable(self) -> bool:
        return self.sense is Sense.VISION or self.finding is Finding.UNKNOWN

    @property
    def may_be_drop(self) -> bool:
        return self.finding in (Finding.DROP, Finding.UNKNOWN)

    def only(self, kept: Mask) -> Hazard:
        return Hazard(
            self.sensor,
            self.sense,
            self.finding,
            self.confidence,
            self.points[kept],
            self.remembered,
        )


def arcs(judgment: Judgment, sectors: Sequence[Sector], place: Place) -> Points:
    """Points along the far edge of each sector: an echo lies somewhere on its arc.

    In plain Python, which for one sonar's few points is several times quicker than NumPy.
    """
    origin, points = place.to_fixed(complex(judgment.x, judgment.y)), []
    for _, bearing, width, distance, _, _ in sectors:
        if width < NARROW:
            points.append(origin + cmath.rect(distance, place.yaw + bearing))
            continue
        steps = min(int(width * distance / SPACING) + 1, MAX_ARC_STEPS)
        first = place.yaw + bearing - width / 2
        points += [
            origin + cmath.rect(distance, first + width * i / steps) for i in range(steps + 1)
        ]
    return np.array(points, np.complex128)


@dataclass
class Wedges:
    """Sectors laid out in the fixed frame, as arrays with a column a sector."""

    columns: Points

    def __post_init__(self) -> None:
        self.origin, self.unturn = self.columns[0], self.columns[1]
        self.half_width, self.near, self.far = self.columns[2:].real

    @classmethod
    def of(cls, judgment: Judgment, sectors: Sequence[Sector], place: Place) -> Wedges:
        origin = place.to_fixed(complex(judgment.x, judgment.y))
        rows = [
            (origin, cmath.rect(1, -s.bearing - place.yaw), s.width / 2, s.near, s.distance)
            for s in sectors
        ]
        return cls(np.array(rows, np.complex128).reshape(-1, 5).T)

    def hold(
        self,
        points: Points,
        *,
        beside: float = 0.0,
        near: float | Floats = 0.0,
        far: float | Floats = 0.0,
    ) -> Mask:
        """Which points (rows) lie in which wedges (columns), once those are grown by the metres."""
        if len(self.origin) <= FEW_WEDGES:
            return self.offsets(points, near=near, far=far) <= beside
        # Of a lidar's many, a point can lie only in those whose middle line it is close to.
        local, reach = (points[:, None] - self.origin) * self.unturn, self.far + far
        held: Mask = np.abs(local.imag) <= self.half_width * reach + beside + 1e-9
        columns, close = np.nonzero(held)[1], local[held]
        distance = np.abs(close)
        held[held] = (
            ((np.abs(np.angle(close)) - self.half_width[columns]) * distance <= beside)
            & (distance >= (self.near - near)[columns])
            & (distance <= reach[columns])
        )
        return held

    def offsets(
        self, points: Points, *, near: float | Floats = 0.0, far: float | Floats = 0.0
    ) -> Floats:
        """How far each point lies beside each wedge; infinite if it is too near or too far."""
        local = (points[:, None] - self.origin) * self.unturn
        distance = np.abs(local)
        offsets: Floats = (np.abs(np.arctan2(local.imag, local.real)) - self.half_width) * distance
        offsets[(distance < self.near - near) | (distance > self.far + far)] = np.inf
        return offsets
