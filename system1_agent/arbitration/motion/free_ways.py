"""How far the robot could go in each direction, in words for whoever steers it from afar."""

from __future__ import annotations

import cmath
import math

import numpy as np

from ..world.evidence import Evidence
from ..world.geometry import Points, joined

SIGHT, STEP = 1.5, 0.05  # m
WAYS = {"Ahead": 0.0, "To the left": math.pi / 2, "To the right": -math.pi / 2, "Behind": math.pi}


def free_ways(evidence: Evidence) -> list[str]:
    hazards, pose = evidence.hazard_map.hazards, evidence.tracker.pose
    sure = evidence.settings.confidence.sure
    things = {
        "a drop": [h.points for h in hazards if h.may_be_drop],
        "an obstacle": [h.points for h in hazards if h.confidence >= sure and not h.may_be_drop],
        "a keep-out zone": [each.outline for each in evidence.zones.in_force(pose)],
    }
    local = {name: pose.to_robot(joined(points)) for name, points in things.items()}
    return [f"{way}, {_way(evidence, local, bearing)}." for way, bearing in WAYS.items()]


def _way(evidence: Evidence, things: dict[str, Points], bearing: float) -> str:
    """As if it had turned to face that way, unless that is backwards."""
    body, tracker, toward = evidence.envelope.footprint, evidence.tracker, cmath.rect(1, bearing)
    front = body.extent(math.pi if bearing == math.pi else 0.0)
    half_width = body.half_width + evidence.envelope.side_margin
    gaps = []
    for name, points in things.items():
        along = points / toward
        ahead = along.real[(along.real > 0) & (np.abs(along.imag) < half_width)]
        gaps.append((max(ahead.min(initial=np.inf) - front, 0.0), name))
    gap, name = min(gaps)
    lane = tracker.pose.to_fixed((front + np.arange(STEP, SIGHT + STEP / 2, STEP)) * toward)
    creep = evidence.settings.robot.creep_speed
    is_faced, _ = evidence.hazard_map.ground.is_clear(lane, body.half_width / 2, tracker.now, creep)
    seen = STEP * int(np.append(is_faced, False).argmin())
    if gap < min(seen + 2 * STEP, SIGHT):
        return f"{name} is {gap:.2f} m away"
    return f"at least {seen:.1f} m are free" if seen > 2 * STEP else "no sensor has seen the way"
