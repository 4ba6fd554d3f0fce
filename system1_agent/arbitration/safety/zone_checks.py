"""The condition of the rule about keep-out zones."""

from __future__ import annotations

import cmath
from collections.abc import Iterator

import numpy as np

from ..world.geometry import along_arc, gaps
from .situation import Limit, Situation

STEP = 0.02
NEAR = 1.0  # m from the body
CLEARANCE = 0.05  # m that the body keeps from a zone, for the map's cells and for localisation
RIPPLE = 0.004  # m by which the distance to an outline of single points varies along it
LEAVING = 8  # steps, over which a robot at the edge must not come closer
LOOK_AHEAD = 0.3  # m beyond the stopping distance


def keep_out(s: Situation) -> Iterator[Limit]:
    """The body counts as a circle, so that turning on the spot is always allowed."""
    zones, pose = s.evidence.zones, s.evidence.tracker.pose
    reach, slow = s.evidence.envelope.footprint.reach, s.settings.robot.slow_speed
    if not s.wanted.speed:
        return
    if zones.lost and zones.least_distance(pose) < reach + NEAR:
        yield Limit(s.capped_at(slow), f"a keep-out zone may be near, and {zones.lost}")
    if zones.inside:
        yield Limit(s.capped_at(slow), "it is inside a keep-out zone, which it may leave")
    if not len(zones.outline):
        return
    travel = np.arange(0.0, s.horizon + LOOK_AHEAD, STEP)
    path = along_arc(travel, s.wanted.turn / s.wanted.speed) * cmath.rect(1, s.wanted.direction)
    for start in s.starts:
        apart = gaps(start.to_fixed(path), zones.outline)
        too_close = apart < np.minimum(reach + CLEARANCE, np.maximum.accumulate(apart) - RIPPLE)
        # Or a driver could work its way in, a ripple at a time.
        closes = too_close[:LEAVING].any() or apart[LEAVING] < apart[0]
        if apart[0] < reach + CLEARANCE and closes:
            yield Limit(0.0, "it is at the edge of a keep-out zone")
        elif too_close.any():
            room = float(travel[too_close.argmax()]) - STEP
            yield Limit(s.braking_for(room), f"a keep-out zone begins {room + CLEARANCE:.2f} m on")
