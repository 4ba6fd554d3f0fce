"""A thin post that the robot drives at leaves a sonar's beam by its edge, just before they meet."""

from __future__ import annotations

import cmath
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..vocabulary import Judgment
from .hazards import Hazard
from .plane import Place, gaps

FOLLOWED = 4  # readings for which the echo must have lasted, as no phantom does
NEAR = 0.5
SAME_ECHO = 0.12
MOVED = 0.001  # m or rad
OUTSIDE = 0.015  # m beyond the beam's edge
ON_ITS_ARC = 0.08


class _Echo(NamedTuple):
    distance: float
    captured: float
    place: Place
    readings: int


class Posts:
    def __init__(self) -> None:
        self._echoes: dict[str, _Echo] = {}

    def follow(self, judgment: Judgment, place: Place, fixed: list[Hazard]) -> Hazard | None:
        """Where a `fixed` thing can be, if its echo has just ended as the robot moved."""
        beam, last = judgment.sectors[0], self._echoes.get(judgment.sensor)
        readings = 1
        if last and abs(beam.distance - last.distance) < SAME_ECHO:
            readings = last.readings + (judgment.captured > last.captured)
        self._echoes[judgment.sensor] = _Echo(beam.distance, judgment.captured, place, readings)
        if not (last and fixed and last.distance < min(NEAR, beam.distance - SAME_ECHO)):
            return None
        shift = last.place.to_robot(place.position)
        if last.readings < FOLLOWED or abs(shift) + abs(place.yaw - last.place.yaw) < MOVED:
            return None
        # It may have left by either edge.
        distance = max(last.distance - (shift * cmath.rect(1, -beam.bearing)).real, 2 * OUTSIDE)
        bearings = beam.bearing + np.array([1, -1]) * (beam.width / 2 + OUTSIDE / distance)
        points = place.to_fixed(complex(judgment.x, judgment.y) + distance * np.exp(1j * bearings))
        return replace(fixed[0], points=points[gaps(points, fixed[0].points) < ON_ITS_ARC])
