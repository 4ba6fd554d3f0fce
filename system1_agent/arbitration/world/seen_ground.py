"""The floor that rangers and cameras show to be free now, and showed a moment ago."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...settings import Settings
from ...vocabulary import Finding, Sense
from .geometry import Mask, Place, Points
from .hazards import Wedges
from .projection import Observation

RECENT = 5.0  # s for which a view counts, besides the time to creep through its blind zone
VIEWS = 10  # kept of each sensor
SHIFT, TURN = 0.08, 0.25  # m and rad between them, at the least
UNLIMITED = 1e3
PAST_THE_END = 0.1  # m beyond the margin; where the sight ends, another limit is more exact


class _View(NamedTuple):
    until: float
    place: Place
    wedges: Wedges


@dataclass
class SeenGround:
    _present: dict[str, Wedges] = field(default_factory=dict)
    _past: dict[str, deque[_View]] = field(default_factory=dict)

    def add(self, observation: Observation, settings: Settings, *, exactly: bool = False) -> None:
        """Unless `exactly`, the present view counts for a little beyond its end."""
        judgment, seen = observation.judgment, observation.sectors
        wedges, place = observation.wedges, observation.place
        sure, beyond = settings.confidence.sure, settings.robot.margin + PAST_THE_END
        # What a doubt or a camera's hazard allows is for the rules about those to say.
        is_measured = judgment.sense is not Sense.VISION
        columns = wedges.columns.copy()
        columns[4] += [
            beyond
            if s.confidence >= sure and (is_measured or s.finding is Finding.FREE)
            else UNLIMITED
            for s in seen
        ]
        self._present[judgment.sensor] = wedges if exactly else Wedges(columns)
        past = self._past.setdefault(judgment.sensor, deque(maxlen=VIEWS))
        blind_zone = min((sector.near for sector in seen), default=0.0)
        until = judgment.captured + RECENT + blind_zone / settings.robot.creep_speed
        if past:
            last = past[-1].place
            is_near = abs(place.position - last.position) < max(SHIFT, 2 * blind_zone / VIEWS)
            if is_near and abs(place.yaw - last.yaw) < TURN and until - past[-1].until < RECENT / 2:
                return
        past.append(_View(until, place, wedges))

    def lose(self, sensor: str) -> None:
        self._present.pop(sensor, None)
        self._past.pop(sensor, None)

    def covers(self, points: Points, within: float, now: float) -> tuple[Mask, Mask]:
        """The points that a view passes `within`: first if blind zones counted, then as it is."""
        faced, shown = _reached(list(self._present.values()), points, within)
        if not shown.all():
            past = [v.wedges for views in self._past.values() for v in views if v.until > now]
            shown[~shown] = _reached(past, points[~shown], within)[1]
        return faced | shown, shown


def _reached(views: list[Wedges], points: Points, within: float) -> tuple[Mask, Mask]:
    if not views:
        return np.zeros(len(points), bool), np.zeros(len(points), bool)
    wedges = Wedges(np.concatenate([view.columns for view in views], axis=1))
    local = (points[:, None] - wedges.origin) * wedges.unturn
    distance = np.abs(local)
    beside = np.minimum(np.abs(np.arctan2(local.imag, local.real)) - wedges.half_width, math.pi / 2)
    faced = (distance * np.sin(np.maximum(beside, 0.0)) <= within) & (distance <= wedges.far)
    return faced.any(axis=1), (faced & (distance >= wedges.near)).any(axis=1)
