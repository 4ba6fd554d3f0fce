"""Tells an emergency braking from an ordinary approach, a false echo, or a close pass.

Three of them latch, so a false one is costly. It must be an obstacle that turns up ahead, too near
for the margin to be kept, and that is still there a moment later.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...vocabulary import Finding, Velocity, wrap
from ..world.evidence import Evidence
from .envelope import AIM
from .situation import Situation

LEAST_SPEED = 0.12
AHEAD = 0.1  # rad beside the heading within which a sector looks ahead
CONFIRMATION = 0.25  # s; a false echo is gone by then
STILL_THERE = 0.1


class _Braking(NamedTuple):
    time: float
    sensor: str
    direction: float
    distance: float


@dataclass
class NearMisses:
    _allowed: Velocity = field(default_factory=Velocity)
    _braking: _Braking | None = None

    def watch(self, situation: Situation, allowed: Velocity) -> str:
        """An account of the near miss, in the one step that confirms it; else empty."""
        evidence, braking, before = situation.evidence, self._braking, self._allowed
        self._allowed = allowed
        if braking is None:
            speed = min(before.speed, evidence.tracker.velocity.speed)
            if speed > max(LEAST_SPEED, 2 * allowed.speed) and not situation.interlocks.overridden:
                # Judged on the path it was on, since `assist` may have swerved instead.
                self._braking = _emergency(replace(situation, wanted=before), speed)
            return ""
        if _ahead(braking.sensor, braking.direction, evidence) > braking.distance + STILL_THERE:
            self._braking = None
        elif situation.now - braking.time >= CONFIRMATION:
            self._braking = None
            return f"{evidence.sensors[braking.sensor].title} {braking.distance:.2f} m"
        return ""


def _emergency(situation: Situation, speed: float) -> _Braking | None:
    evidence, direction = situation.evidence, situation.wanted.direction
    needed = evidence.envelope.stopping_distance(speed)
    for hazard, room, gap in situation.encounters:
        if (
            hazard.finding is Finding.OBSTACLE
            and hazard.is_ranged
            and not hazard.remembered
            and room + 2 * AIM < needed
        ):
            distance = _ahead(hazard.sensor, direction, evidence)
            if distance < gap + 2 * evidence.envelope.footprint.reach:
                return _Braking(situation.now, hazard.sensor, direction, distance)
    return None


def _ahead(sensor: str, direction: float, evidence: Evidence) -> float:
    """The nearest obstacle that this sensor is sure of in that direction."""
    judgment, sure = evidence.sensors[sensor].judgment, evidence.settings.confidence.sure
    return min(
        (
            sector.distance
            for sector in (judgment.sectors if judgment else ())
            if sector.finding is Finding.OBSTACLE
            and sector.confidence >= sure
            and abs(wrap(sector.bearing - direction)) < sector.width / 2 + AHEAD
        ),
        default=math.inf,
    )
