"""Hazards that have slipped out of view. They fade with distance travelled, never with time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..vocabulary import Finding, Sense
from .hazards import Hazard
from .plane import Floats, Mask, Points, gaps

SPACING = 0.02
CAPACITY = 300  # points for each sensor and finding


class Memory:
    def __init__(self) -> None:
        # With each hazard, the distance travelled when each of its points was seen, oldest first.
        self._kept: dict[tuple[str, Finding], tuple[Hazard, Floats]] = {}

    @property
    def hazards(self) -> list[Hazard]:
        return [hazard for hazard, _ in self._kept.values()]

    def add(self, hazard: Hazard, travelled: float) -> None:
        if not len(hazard.points):
            return
        key = hazard.sensor, hazard.finding
        points, seen = hazard.points, np.full(len(hazard.points), travelled)
        if key in self._kept:
            old, old_seen = self._kept[key]
            apart = gaps(old.points, points) > SPACING
            points, seen = np.append(old.points[apart], points), np.append(old_seen[apart], seen)
        self._kept[key] = (
            replace(hazard, points=points[-CAPACITY:], remembered=True),
            seen[-CAPACITY:],
        )

    def clear(self, sense: Sense, is_gone: Callable[[Points], Mask]) -> None:
        for key, (hazard, _) in list(self._kept.items()):
            if hazard.sense is sense:
                self._keep(key, ~is_gone(hazard.points))

    def discard(self, chosen: Callable[[Hazard], Mask]) -> None:
        for key, (hazard, _) in list(self._kept.items()):
            self._keep(key, ~chosen(hazard))

    def fade(self, seen_before: float) -> None:
        for key, (_, seen) in list(self._kept.items()):
            if seen[0] < seen_before:
                self._keep(key, seen >= seen_before)

    def _keep(self, key: tuple[str, Finding], kept: Mask) -> None:
        hazard, seen = self._kept[key]
        if not kept.any():
            del self._kept[key]
        elif not kept.all():
            self._kept[key] = hazard.only(kept), seen[kept]
