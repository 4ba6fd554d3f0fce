"""Where on the floor one judgment's findings lie, and what it can see."""

from __future__ import annotations

import cmath
import math

import numpy as np

from ...settings import Settings
from ...vocabulary import Finding, Judgment, Sector, Sense
from ..safety.footprint import Footprint
from .geometry import Floats, Mask, Place, Points, gaps
from .hazards import Hazard, Wedges, arcs

RANGE_NOISE = 0.04
VISION_NOISE, VISION_NOISE_SHARE = 0.08, 0.075
NEAR_EDGE = 0.04  # m beyond a blind zone, or a picture's bottom edge, in which things are missed
NO_BLIND_ZONE = 0.05  # m up to which a ranger's own judge takes care of it
LIKELY = 0.6
FLOOR_SPOT = 0.12  # m round a cliff sensor's spot that count as seen


class Observation:
    """One judgment, laid on the floor. Hazards beyond `reach` are left out."""

    def __init__(
        self, judgment: Judgment, place: Place, settings: Settings, body: Footprint, reach: float
    ) -> None:
        self.judgment, self.sensor = judgment, judgment.sensor
        self.place = place  # where the robot was at the capture
        self.body, self.sure = body, settings.confidence.sure
        self.sectors = [each for each in judgment.sectors if each.finding is not Finding.UNKNOWN]
        self.wedges = Wedges.of(judgment, self.sectors, place)
        near = [each for each in self.sectors if each.distance <= reach]
        self.hazards = _hazards(judgment, near, place, settings, body)

    def in_view(self, points: Points, edge: float) -> Mask:
        """The points that it would have seen. A picture's lowest `edge` metres do not count."""
        judgment, sectors, wedges = self.judgment, self.sectors, self.wedges
        if judgment.sense is Sense.FLOOR:
            floor = [s for s in sectors if s.finding is Finding.FREE]
            spots = np.array([spot_of(judgment, sector) for sector in floor], complex)
            on_floor = wedges.hold(points, near=-NEAR_EDGE, far=-RANGE_NOISE).any(axis=1)
            return np.asarray(on_floor | (gaps(points, self.place.to_fixed(spots)) < FLOOR_SPOT))
        if judgment.sense in (Sense.RANGE, Sense.DEPTH):
            near = np.where(wedges.near > NO_BLIND_ZONE, -NEAR_EDGE, wedges.near)
            far = np.array(
                [RANGE_NOISE if s.confidence >= self.sure else -RANGE_NOISE for s in sectors]
            )
            return np.asarray(wedges.hold(points, beside=0.005, near=near, far=far).any(axis=1))
        far = np.array([_cleared_beyond(sector, self.sure) for sector in sectors])
        return np.asarray(wedges.hold(points, beside=1e-6, near=-edge, far=far).any(axis=1))


def _hazards(
    judgment: Judgment, sectors: list[Sector], place: Place, settings: Settings, body: Footprint
) -> list[Hazard]:
    """One hazard for each finding and tier of confidence."""
    sure, unsure, free = settings.confidence.sure, settings.confidence.unsure, Finding.FREE
    groups: dict[tuple[Finding, int], list[Sector]] = {}
    for sector in sectors:
        finding, _, _, distance, confidence, _ = sector
        tier = (confidence >= sure) + (confidence >= unsure)
        if judgment.sense is Sense.DEPTH and finding is free and tier < 2:
            finding, tier, sector = Finding.UNKNOWN, 2, sector._replace(confidence=1.0)
        if finding is not free or tier < 2:
            if distance < 2 * body.inner_radius:
                sector = _outside(body, judgment, sector)
            groups.setdefault((finding, tier), []).append(sector)
    return [
        Hazard(
            judgment.sensor,
            Sense.RANGE if judgment.sense is Sense.DEPTH else judgment.sense,
            finding,
            min(sector.confidence for sector in group),
            arcs(judgment, group, place),
        )
        for (finding, _), group in groups.items()
    ]


def _cleared_beyond(sector: Sector, sure: float) -> float:
    """How far past its end a camera's sector replaces earlier guesses."""
    if sector.finding is not Finding.FREE:
        return 2 * VISION_NOISE if sector.confidence >= sure else -VISION_NOISE
    # What was called a hazard and is now more likely floor stays a doubt, but no more.
    is_withdrawn = LIKELY <= sector.confidence < sure and sector.distance > sector.near + NEAR_EDGE
    return VISION_NOISE / 2 if is_withdrawn else -VISION_NOISE


def spot_of(judgment: Judgment, sector: Sector) -> complex:
    """The middle of a sector's far edge, in the robot's frame at the capture."""
    return complex(judgment.x, judgment.y) + cmath.rect(sector.distance, sector.bearing)


def touched(body: Footprint, bearing: float, width: float) -> Points:
    return body.rim(bearing + np.linspace(-0.5, 0.5, 9) * min(width, math.tau)) * 1.02


def vision_noise(points: Points, place: Place) -> Floats:
    return VISION_NOISE + VISION_NOISE_SHARE * np.abs(points - place.position)


def _outside(body: Footprint, judgment: Judgment, sector: Sector) -> Sector:
    """A zero distance from a sensor deep in the body would be a point that every motion leaves."""
    origin = complex(judgment.x, judgment.y) * cmath.rect(1, -sector.bearing)
    if abs(origin) >= body.inner_radius:
        return sector
    rim = math.sqrt(body.inner_radius**2 - origin.imag**2) - origin.real
    return sector._replace(distance=max(sector.distance, rim))
