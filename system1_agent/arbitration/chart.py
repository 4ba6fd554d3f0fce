"""Puts judgments on the floor: what each sensor finds now, and what has slipped out of its view.

Each sense has its own idea of "in view", and clears only what that sense found. So a sonar, which
looks over a low object and past a drop, can never clear either.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..settings import Settings
from ..vocabulary import Finding, Judgment, Sector, Sense
from .footprint import Footprint
from .free_space import SPACING, FreeSpace
from .hazards import Hazard, Wedges
from .memory import Memory
from .plane import NO_POINTS, Mask, Place, Points, gaps, joined

CONFIRMED_WITHIN = 0.12  # m between a point and one of the judgment before
REMEMBER_WITHIN = 0.7  # m from the body, for what rangers find
RANGE_NOISE = 0.04
VISION_NOISE, VISION_NOISE_SHARE = 0.08, 0.15
VISION_EDGE = 0.04  # m at the picture's edges in which a camera misses things
FLOOR_SPOT = 0.12
TOUCH_WIDTH = 1.2
RELEASE_RADIUS, RELEASE_LASTS = 0.5, 2.0


class Chart:
    def __init__(self) -> None:
        self.memory = Memory()
        self._live: dict[str, list[Hazard]] = {}
        self._steady: dict[str, tuple[list[Hazard], Place]] = {}  # seen twice, worth remembering
        self._free_space = FreeSpace()
        self._released: list[Place] = []

    @property
    def hazards(self) -> list[Hazard]:
        return [hazard for found in self._live.values() for hazard in found] + self.memory.hazards

    def take(
        self, judgment: Judgment, place: Place, settings: Settings, body: Footprint, reach: float
    ) -> None:
        """`place` is where the robot was at the capture; hazards beyond `reach` are left out."""
        if judgment.sense is Sense.TOUCH:
            self._take_touch(judgment, place, body)
            return
        sensor, sure = judgment.sensor, settings.confidence.sure
        seen = [sector for sector in judgment.sectors if sector.finding is not Finding.UNKNOWN]
        found = _hazards(judgment, [s for s in seen if s.distance <= reach], place, settings)
        steady, then = self._steady.get(sensor, ([], place))
        is_beam = judgment.sense is Sense.RANGE and len(seen) == 1 and seen[0].confidence >= sure
        may_remember = True
        if is_beam:
            found, may_remember = self._narrowed(found, place)
            self._free_space.add(sensor, Wedges.of(judgment, seen, place), place)
        elif judgment.sense is Sense.VISION:
            found = [self._unexplained(hazard, place, sure) for hazard in found]
            found = [hazard for hazard in found if len(hazard.points)]
        before = joined([h.points for h in self._live.get(sensor, []) if h.confidence >= sure])
        self._live[sensor] = found
        if any(sector.confidence < sure for sector in seen) and judgment.sense is Sense.RANGE:
            return
        in_view = _view(judgment, seen, place, sure)
        self.memory.clear(judgment.sense, lambda points: in_view(points, VISION_EDGE))
        if is_beam and abs(place.yaw - then.yaw) < 2 * SPACING:
            # Driving straight, an echo that slips out of a beam cannot be told from one that was
            # taken away, and remembering it would trap the robot. So only turning leaves any.
            shift = abs(place.position - then.position)
            if steady and shift < SPACING and found and not self._jumped(steady, found):
                return
            steady = []
        moved = abs(place.position - then.position) + abs(place.yaw - then.yaw)
        for hazard in steady:
            out_of_view = ~in_view(hazard.points, min(VISION_EDGE, 3 * moved) - 1e-6)
            self.memory.add(hazard.only(out_of_view), place.travelled)
        candidates = [h for h in found if h.confidence >= sure and may_remember]
        self._steady[sensor] = [self._confirmed(h, before, place, body) for h in candidates], place

    def lose(self, sensor: str, place: Place) -> None:
        """A sensor has failed or cannot tell: what it last found is out of view."""
        self._live.pop(sensor, None)
        for hazard in self._steady.pop(sensor, ([], place))[0]:
            self.memory.add(hazard, place.travelled)

    def drop(self, sensor: str) -> None:
        self._live.pop(sensor, None)
        self._steady.pop(sensor, None)

    def remember_impact(self, sensor: str, direction: float, place: Place, body: Footprint) -> None:
        points = place.to_fixed(_touched(body, direction, TOUCH_WIDTH))
        self.memory.add(
            Hazard(sensor, Sense.MOTION, Finding.OBSTACLE, 1.0, points), place.travelled
        )

    def forget(self) -> None:
        self.memory, self._free_space = Memory(), FreeSpace()
        self._steady.clear()
        self._released.clear()

    def release(self, place: Place) -> None:
        """Forgets what is remembered, and disbelieves the cameras round their nearest hazard."""
        seen = joined([hazard.points for hazard in self.hazards if hazard.sense is Sense.VISION])
        released = [at for at in self._released if place.travelled - at.travelled < RELEASE_LASTS]
        self.forget()
        if len(seen):
            spot = complex(seen[np.abs(seen - place.position).argmin()])
            self._released = [*released[-9:], place._replace(position=spot)]
        for sensor, found in self._live.items():
            kept = (self._unreleased(h, place) if h.sense is Sense.VISION else h for h in found)
            self._live[sensor] = [hazard for hazard in kept if len(hazard.points)]

    def _narrowed(self, found: list[Hazard], place: Place) -> tuple[list[Hazard], bool]:
        """An echo's arc without its free parts, and whether it seems to come from a fixed thing."""
        if not found:
            return found, False
        possible = self._free_space.possible(found[0].points, place)
        return (found, False) if possible is None else ([found[0].only(possible)], True)

    def _unexplained(self, hazard: Hazard, place: Place, sure: float) -> Hazard:
        """Where a ranger has measured the same thing, its distance is the better one."""
        hazard = self._unreleased(hazard, place)
        if hazard.finding is Finding.DROP:
            return hazard
        live = (other for found in self._live.values() for other in found)
        ranged = joined([h.points for h in live if h.sense is Sense.RANGE and h.confidence >= sure])
        noise = VISION_NOISE + VISION_NOISE_SHARE * np.abs(hazard.points - place.position) / 2
        return hazard.only(gaps(hazard.points, ranged) > noise)

    def _unreleased(self, hazard: Hazard, place: Place) -> Hazard:
        spots = [
            s.position for s in self._released if place.travelled - s.travelled < RELEASE_LASTS
        ]
        return (
            hazard.only(gaps(hazard.points, np.array(spots)) > RELEASE_RADIUS) if spots else hazard
        )

    @staticmethod
    def _jumped(steady: list[Hazard], found: list[Hazard]) -> bool:
        return bool(gaps(steady[0].points, found[0].points).min(initial=np.inf) > CONFIRMED_WITHIN)

    @staticmethod
    def _confirmed(hazard: Hazard, before: Points, place: Place, body: Footprint) -> Hazard:
        if hazard.sense is Sense.RANGE:
            hazard = hazard.only(
                np.abs(hazard.points - place.position) < body.reach + REMEMBER_WITHIN
            )
        return hazard.only(gaps(hazard.points, before) < CONFIRMED_WITHIN)

    def _take_touch(self, judgment: Judgment, place: Place, body: Footprint) -> None:
        sensor = judgment.sensor
        pressed = [
            place.to_fixed(_touched(body, sector.bearing, sector.width))
            for sector in judgment.sectors
            if sector.finding is Finding.OBSTACLE
        ]
        found = [
            Hazard(sensor, Sense.TOUCH, Finding.OBSTACLE, judgment.confidence, joined(pressed))
        ]
        self._live[sensor] = found if pressed else []
        if pressed:
            _, deepest = self._steady.get(sensor, ([], place))
            ahead = complex(found[0].points.mean()) - place.position
            if ((place.position - deepest.position) * ahead.conjugate()).real >= 0:
                self._steady[sensor] = found, place
        elif sensor in self._steady:
            # If the robot did not back off, the bumper was let go by whatever pressed it.
            if abs(self._steady[sensor][1].position - place.position) > 0.002:
                self.lose(sensor, place)
            self.drop(sensor)


def _touched(body: Footprint, bearing: float, width: float) -> Points:
    return body.rim(bearing + np.linspace(-0.5, 0.5, 9) * min(width, math.tau)) * 1.02


def _hazards(
    judgment: Judgment, sectors: list[Sector], place: Place, settings: Settings
) -> list[Hazard]:
    """One hazard for each finding and tier of confidence."""
    tiers = settings.confidence
    groups: dict[tuple[Finding, int], list[Sector]] = {}
    for sector in sectors:
        tier = (sector.confidence >= tiers.sure) + (sector.confidence >= tiers.unsure)
        if sector.finding is not Finding.FREE or tier < 2:
            groups.setdefault((sector.finding, tier), []).append(sector)
    return [
        Hazard(
            judgment.sensor,
            judgment.sense,
            finding,
            min(sector.confidence for sector in group),
            Wedges.of(judgment, group, place).arcs(),
        )
        for (finding, _), group in groups.items()
    ]


def _view(
    judgment: Judgment, seen: list[Sector], place: Place, sure: float
) -> Callable[[Points, float], Mask]:
    """A test for the points about which this judgment has the last word."""

    def in_view(points: Points, edge: float) -> Mask:
        if judgment.sense is Sense.FLOOR:
            floor = [
                sector._replace(width=0.0) for sector in seen if sector.finding is Finding.FREE
            ]
            spots = Wedges.of(judgment, floor, place).arcs() if floor else NO_POINTS
            return gaps(points, spots) < FLOOR_SPOT
        wedges = Wedges.of(judgment, seen, place)
        if judgment.sense is Sense.RANGE:
            held = wedges.hold(points, beside=0.005, near=0.0, far=RANGE_NOISE)
        else:
            # A sure hazard replaces earlier guesses at its place; a doubt replaces nothing.
            is_sure = np.array(
                [s.confidence >= sure and s.finding is not Finding.FREE for s in seen]
            )
            far = np.where(is_sure, 2 * VISION_NOISE, -VISION_NOISE)
            held = wedges.hold(points, beside=1e-6, near=-edge, far=far)
        in_any: Mask = held.sum(axis=1) > 0
        return in_any

    return in_view
