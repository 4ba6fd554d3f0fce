"""Hazards as points in the fixed frame, and the wedges of floor that judgments show to be free."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..vocabulary import Finding, Judgment, Sector, Sense
from .plane import Floats, Mask, Place, Points

SPACING = 0.03
MAX_ARC_POINTS = 25


@dataclass(frozen=True, slots=True)
class Hazard:
    """An obstacle or a drop, or with less than sure confidence a doubt, that one sensor found."""

    sensor: str
    sense: Sense
    finding: Finding
    confidence: float
    points: Points
    remembered: bool = False

    def only(self, kept: Mask) -> Hazard:
        return replace(self, points=self.points[kept])


class Wedges:
    """Sectors laid out in the fixed frame, as arrays with a column a sector."""

    def __init__(self, columns: Points) -> None:
        self.columns = columns
        self.origin, self.unturn = columns[0], columns[1]
        self.half_width, self.near, self.far = columns[2:].real

    @classmethod
    def of(cls, judgment: Judgment, sectors: Sequence[Sector], place: Place) -> Wedges:
        bearing, width, distance, _, near = np.array([s[1:] for s in sectors]).reshape(-1, 5).T
        columns = np.empty((5, len(sectors)), np.complex128)
        columns[0] = place.to_fixed(complex(judgment.x, judgment.y))
        columns[1] = np.exp(-1j * (bearing + place.yaw))
        columns[2], columns[3], columns[4] = width / 2, near, distance
        return cls(columns)

    def arcs(self) -> Points:
        """Points along the far edge of each: an echo lies somewhere on its arc."""
        longest = float((self.half_width * self.far).max(initial=0.0)) * 2
        count = min(int(longest / SPACING) + 2, MAX_ARC_POINTS)
        if self.half_width.max(initial=0.0) < 0.03:
            count = 1
        spread = (np.arange(count) * 2.0 - (count - 1)) / max(count - 1, 1)
        turns = np.exp(1j * self.half_width * spread[:, None])
        arcs: Points = (self.origin + self.far * turns * self.unturn.conj()).ravel()
        return arcs

    def hold(
        self,
        points: Points,
        *,
        beside: float = 0.0,
        near: float = 0.0,
        far: float | Floats = 0.0,
    ) -> Mask:
        """Which points (rows) lie in which wedges (columns), once those are grown by the metres."""
        local = (points[:, None] - self.origin) * self.unturn
        distance = np.abs(local)
        within = (np.abs(np.angle(local)) - self.half_width) * distance <= beside
        held: Mask = within & (distance >= self.near - near) & (distance <= self.far + far)
        return held
