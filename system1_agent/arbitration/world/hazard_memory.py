"""Hazards that have slipped out of view. They fade with distance travelled, never with time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ...vocabulary import Finding
from .geometry import Floats, Mask, Place, Points, gaps
from .hazards import Hazard

SPACING = 0.02
CAPACITY = 300  # points for each sensor and finding; the farthest give way
DROPS_STAY_WITHIN = 1.0  # m of the robot, however far it has travelled


@dataclass
class HazardMemory:
    # With each hazard, the distance travelled when each of its points was last seen.
    _kept: dict[tuple[str, Finding], tuple[Hazard, Floats]] = field(default_factory=dict)

    @property
    def hazards(self) -> list[Hazard]:
        return [hazard for hazard, _ in self._kept.values()]

    def add(self, hazard: Hazard, place: Place) -> None:
        """An old point stays where it is. If new ones replaced it, an edge could recede."""
        if not len(hazard.points):
            return
        key = hazard.sensor, hazard.finding
        points, seen = hazard.points, np.full(len(hazard.points), place.travelled)
        if key in self._kept:
            old, old_seen = self._kept[key]
            old_seen = np.where(gaps(old.points, points) > SPACING, old_seen, place.travelled)
            is_new = gaps(points, old.points) > SPACING
            points, seen = np.append(old.points, points[is_new]), np.append(old_seen, seen[is_new])
            hazard = replace(hazard, confidence=max(hazard.confidence, old.confidence))
        if len(points) > CAPACITY:
            nearest = np.abs(points - place.position).argsort(kind="stable")[:CAPACITY]
            points, seen = points[nearest], seen[nearest]
        self._kept[key] = replace(hazard, points=points, remembered=True), seen

    def clear(self, whose: Callable[[Hazard], bool], is_gone: Callable[[Points], Mask]) -> None:
        for key, (hazard, _) in list(self._kept.items()):
            if whose(hazard):
                self._keep(key, ~is_gone(hazard.points))

    def discard(self, chosen: Callable[[Hazard], Mask]) -> None:
        for key, (hazard, _) in list(self._kept.items()):
            self._keep(key, ~chosen(hazard))

    def keep_only(self, chosen: Callable[[Hazard], bool]) -> None:
        self._kept = {key: kept for key, kept in self._kept.items() if chosen(kept[0])}

    def move(self, start: Place, end: Place) -> None:
        """Takes everything along with a motion that the robot reckoned and never made."""
        for key, (hazard, seen) in self._kept.items():
            points = end.to_fixed(start.to_robot(hazard.points))
            self._kept[key] = replace(hazard, points=points), seen

    def fade(self, place: Place, distance: float) -> None:
        for key, (hazard, seen) in list(self._kept.items()):
            kept = seen >= place.travelled - distance
            if hazard.is_measured_drop:
                kept |= np.abs(hazard.points - place.position) < DROPS_STAY_WITHIN
            self._keep(key, kept)

    def _keep(self, key: tuple[str, Finding], kept: Mask) -> None:
        hazard, seen = self._kept[key]
        if not kept.any():
            del self._kept[key]
        elif not kept.all():
            self._kept[key] = hazard.only(kept), seen[kept]
