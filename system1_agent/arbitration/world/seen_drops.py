"""Keeps a drop that one camera has seen, for a robot that has nothing else to find it with.

From close by an edge looks like a rug's, and a model wavers from one frame to the next.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ...vocabulary import Finding, Sense
from .geometry import Floats, Points, gaps, joined
from .hazard_store import SAME_THING, non_empty
from .hazards import SPACING, Hazard
from .projection import Observation

LASTS = 2.0  # s for which the camera must show neither a hazard nor a doubt there
SAME_EDGE = 0.1  # m
CAPACITY = 200  # points; the farthest give way


@dataclass
class SeenDrops:
    _points: Points = field(default_factory=lambda: np.empty(0, np.complex128))
    _doubted: Floats = field(default_factory=lambda: np.empty(0))  # when each last was
    _before: Points = field(default_factory=lambda: np.empty(0, np.complex128))
    _confidence: float = 0.0

    def added_to(self, found: list[Hazard], seen: Observation, measured: Points) -> list[Hazard]:
        """With the drops of the last frames. An obstacle on such an edge is that drop.

        None is kept where a ranger has `measured` a thing, or it would outlast that thing.
        """
        now, drops = seen.judgment.captured, [h for h in found if h.finding is Finding.DROP]
        fresh, before = joined([h.points for h in drops]), self._before
        self._before = fresh = fresh[gaps(fresh, measured) > SAME_THING]
        is_doubted = gaps(self._points, joined([h.points for h in found])) < SAME_EDGE
        doubted = np.where(is_doubted, now, self._doubted)
        kept = (np.abs(now - doubted) < LASTS) & (gaps(self._points, measured) > SAME_THING)
        is_new = (gaps(fresh, before) < SAME_EDGE) & (gaps(fresh, self._points[kept]) > SPACING)
        points = np.append(self._points[kept], fresh[is_new])
        nearest = np.abs(points - seen.place.position).argsort(kind="stable")[:CAPACITY]
        self._points = points[nearest]
        self._doubted = np.append(doubted[kept], np.full(is_new.sum(), now))[nearest]
        self._confidence = max((h.confidence for h in drops), default=self._confidence)
        if not len(points):
            return found
        obstacles = [h for h in found if h.finding is Finding.OBSTACLE]
        on_edge = [h.points[gaps(h.points, points) < SAME_EDGE] for h in obstacles]
        edge = joined([self._points, *on_edge])
        others = (
            h.only(gaps(h.points, points) >= SAME_EDGE) if h.finding is Finding.OBSTACLE else h
            for h in found
        )
        drop = Hazard(seen.sensor, Sense.VISION, Finding.DROP, self._confidence, edge)
        return [drop, *non_empty(others)]
