"""Notices a sensor that sees the robot itself, which would hold it for ever."""

from __future__ import annotations

import cmath
import math
from collections import Counter

from ..arbitration.footprint import Footprint
from ..arbitration.placing import spot_of
from ..vocabulary import Finding, Judgment, Mount, Sector, Sense, wrap
from .problem import Problem, warning

LASTING = 0.6  # the share of judgments in which it must show
SKIN = 0.01
PADDING = 0.06  # rad added to each side of a mask
_ELSE = "if something else touches the robot, move it away"


def own_body_problem(
    name: str, kind: str, mount: Mount, judgments: list[Judgment], body: Footprint
) -> Problem | None:
    found = [[s for s in each.sectors if _is_own(each, s, body)] for each in judgments]
    if sum(map(bool, found)) <= LASTING * len(judgments):
        return None
    if kind == "camera":
        symptom = "the floor ends at its picture's bottom edge, so it may see the robot's own body"
        return warning(name, symptom, "tilt it up or move it forward, unless something is there")
    nearest = min(sector.distance for each in found for sector in each)
    symptom = f"it sees the robot's own body, {nearest:.2f} m from it"
    if kind != "scan":
        return Problem(name, symptom, f"clear its view or correct its mount; {_ELSE}")
    counts = Counter(sector.bearing for each in found for sector in each)
    bearings = [bearing for bearing, count in counts.items() if count > len(judgments) / 10]
    mask = ", ".join(f"{angle:.2f}" for angle in _mask(bearings or list(counts), mount))
    return Problem(name, symptom, f"add {mask} to its mask; {_ELSE}")


def _is_own(judgment: Judgment, sector: Sector, body: Footprint) -> bool:
    if sector.finding is not Finding.OBSTACLE:
        return False
    if judgment.sense is Sense.VISION:
        return sector.distance <= 1.05 * sector.near
    return judgment.sense is Sense.RANGE and body.gap(spot_of(judgment, sector)) < SKIN


def _mask(bearings: list[float], mount: Mount) -> list[float]:
    """The bearings as pairs of angles in the scan's own frame, with neighbours joined."""
    ahead = mount.yaw + (math.pi if math.cos(mount.pitch) < 0 else 0.0)
    upright = math.copysign(1.0, math.cos(mount.roll) * math.cos(mount.pitch))
    angles = sorted(cmath.phase(cmath.rect(1, upright * (each - ahead))) for each in bearings)
    spans: list[list[float]] = []
    for angle in angles:
        if spans and angle - PADDING <= spans[-1][1]:
            spans[-1][1] = angle + PADDING
        else:
            spans.append([angle - PADDING, angle + PADDING])
    return [wrap(edge) for span in spans for edge in span]
