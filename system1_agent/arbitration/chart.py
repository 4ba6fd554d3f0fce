"""Puts judgments on the floor: what each sensor finds now, and what has slipped out of its view.

Each sense clears only what that sense found. So a sonar, which looks over a low object and past a
drop, can never clear either.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..settings import Settings
from ..vocabulary import Finding, Judgment, Sense
from .footprint import Footprint
from .free_space import FreeSpace
from .hazards import Hazard, Wedges
from .memory import Memory
from .placing import VISION_EDGE, found_by, in_view_of, touched, vision_noise
from .plane import Floats, Place, Points, gaps, joined
from .posts import Posts
from .waiver import Waiver

CONFIRMED_WITHIN = 0.12  # m between a point and one of the judgment before
REMEMBER_WITHIN = 0.7  # m from the body, for what rangers find
SAME_THING = 0.16  # m within which two findings may be parts of one obstacle
TURNED, SHIFTED, TIGHT_TURN = 0.08, 0.04, 0.5  # rad, m, and a turning radius in m
STILL_TURNING = 0.01  # rad between two judgments
IMPACT_WIDTH = 1.2
RELEASE_RADIUS, RELEASE_LASTS = 0.5, 2.0


class _Steady(NamedTuple):
    """What a sensor has found twice running, which makes it worth remembering, and from where."""

    hazards: list[Hazard]
    place: Place


class Chart:
    def __init__(self) -> None:
        self.memory = Memory()
        self._live: dict[str, list[Hazard]] = {}
        self._steady: dict[str, _Steady] = {}
        self._yaws: dict[str, float] = {}  # at each beam's last judgment
        self._free_space = FreeSpace()
        self._posts = Posts()
        self._released: list[Place] = []
        self._waiver: Waiver | None = None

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
        sensor, sense, sure = judgment.sensor, judgment.sense, settings.confidence.sure
        seen = [sector for sector in judgment.sectors if sector.finding is not Finding.UNKNOWN]
        found = found_by(judgment, [s for s in seen if s.distance <= reach], place, settings, body)
        if sense is Sense.RANGE and any(sector.confidence < sure for sector in seen):
            self._live[sensor] = found  # an unconfirmed echo neither clears nor leaves anything
            return
        before = _sure_points(self._live.get(sensor, []), sure)
        is_beam = sense is Sense.RANGE and len(seen) == 1
        if is_beam:
            found, lasting = self._narrowed(found, place)
            self._free_space.add(sensor, Wedges.of(judgment, seen, place), place)
        elif sense is Sense.VISION:
            if self._waiver and self._waiver.holds(judgment.captured, place):
                found = self._waiver.without(found)
            found = [self._unreleased(hazard, place) for hazard in found]
            found = [
                h
                if h.finding is Finding.DROP
                else self._unranged(h, sure, vision_noise(h.points, place))
                for h in found
            ]
            found = [hazard for hazard in found if len(hazard.points)]
            # Or a box that is taken away would leave a ghost under the picture's edge.
            lasting = [self._unranged(h, sure, SAME_THING) for h in found if h.confidence >= sure]
        else:
            lasting = [hazard for hazard in found if hazard.confidence >= sure]
        self._live[sensor] = found

        in_view = in_view_of(judgment, seen, place, sure)
        self.memory.clear(sense, lambda points: in_view(points, VISION_EDGE))
        steady = self._steady.get(sensor, _Steady([], place))
        slipping: list[Hazard] | None = steady.hazards
        if is_beam:
            # What is taken away sounds like what slips out of the beam. Its ghost would trap a
            # robot that cannot steer, so only one that can remembers a post.
            slipping = self._turned_from(sensor, steady, found, place)
            post = self._posts.follow(judgment, place, steady.hazards)
            if post and settings.mode.steers:
                self.memory.add(post, place.travelled)
        if slipping is None:
            return
        # A robot at rest has the same picture as before, right up to its edge.
        moved = abs(place.position - steady.place.position) + abs(place.yaw - steady.place.yaw)
        for hazard in slipping:
            out_of_view = ~in_view(hazard.points, min(VISION_EDGE, 3 * moved) - 1e-6)
            self.memory.add(hazard.only(out_of_view), place.travelled)
        self._steady[sensor] = _Steady([_confirmed(h, before, place, body) for h in lasting], place)

    def lose(self, sensor: str, place: Place) -> None:
        """A sensor has failed or cannot tell: what it last found is out of view."""
        if self._live.pop(sensor, None) and sensor in self._steady:
            for hazard in self._steady[sensor].hazards:
                self.memory.add(hazard, place.travelled)

    def ignore(self, sensor: str) -> None:
        self._live.pop(sensor, None)
        self._steady.pop(sensor, None)

    def remember_impact(self, sensor: str, direction: float, place: Place, body: Footprint) -> None:
        points = place.to_fixed(touched(body, direction, IMPACT_WIDTH))
        hazard = Hazard(sensor, Sense.MOTION, Finding.OBSTACLE, 1.0, points)
        self.memory.add(hazard, place.travelled)

    def forget(self) -> None:
        self.memory, self._free_space = Memory(), FreeSpace()
        self._steady.clear()
        self._released.clear()
        self._waiver = None

    def release(self, place: Place) -> None:
        """Forgets what is remembered, and disbelieves the cameras round their nearest hazard."""
        seen = joined([hazard.points for hazard in self.hazards if hazard.sense is Sense.VISION])
        released = self._releases(place)
        self.forget()
        if len(seen):
            spot = complex(seen[np.abs(seen - place.position).argmin()])
            self._released = [*released[-9:], place._replace(position=spot)]
        for sensor, found in self._live.items():
            kept = (self._unreleased(h, place) if h.sense is Sense.VISION else h for h in found)
            self._live[sensor] = [hazard for hazard in kept if len(hazard.points)]

    def waive(self, waiver: Waiver | None) -> None:
        """A habit's release, which takes the place of the last one."""
        self._waiver = waiver
        if waiver:
            sensor = waiver.sensor
            self.memory.discard(waiver.covers)
            self._live[sensor] = waiver.without(self._live.get(sensor, []))
            if steady := self._steady.get(sensor):
                self._steady[sensor] = steady._replace(hazards=waiver.without(steady.hazards))

    def _narrowed(self, found: list[Hazard], place: Place) -> tuple[list[Hazard], list[Hazard]]:
        """An echo's arc without its free parts; and again, if it comes from a fixed thing."""
        possible = self._free_space.possible(found[0].points, place) if found else None
        if possible is None:
            return found, []
        narrowed = found[0].only(possible)
        return [narrowed], [narrowed]

    def _turned_from(
        self, sensor: str, steady: _Steady, found: list[Hazard], place: Place
    ) -> list[Hazard] | None:
        """The echo that a beam may have swung away from; None if it is too early to say."""
        is_turning = abs(place.yaw - self._yaws.get(sensor, place.yaw)) > STILL_TURNING
        self._yaws[sensor] = place.yaw
        old = joined([hazard.points for hazard in steady.hazards])
        if not len(old):
            return []
        turned = abs(place.yaw - steady.place.yaw)
        shifted = abs(place.position - steady.place.position)
        is_gone = not found or gaps(old, found[0].points).min() > CONFIRMED_WITHIN
        if shifted < TIGHT_TURN * turned and (turned > TURNED or (is_gone and is_turning)):
            return steady.hazards
        if is_gone:
            self.memory.clear(Sense.RANGE, lambda points: gaps(points, old) < SAME_THING)
        return [] if is_gone or shifted > SHIFTED else None

    def _unranged(self, hazard: Hazard, sure: float, within: float | Floats) -> Hazard:
        """A camera's hazard without what a ranger has measured too, and measured better."""
        ranged = [h for found in self._live.values() for h in found if h.sense is Sense.RANGE]
        return hazard.only(gaps(hazard.points, _sure_points(ranged, sure)) > within)

    def _releases(self, place: Place) -> list[Place]:
        return [at for at in self._released if place.travelled - at.travelled < RELEASE_LASTS]

    def _unreleased(self, hazard: Hazard, place: Place) -> Hazard:
        spots = np.array([at.position for at in self._releases(place)], complex)
        return hazard.only(gaps(hazard.points, spots) > RELEASE_RADIUS) if len(spots) else hazard

    def _take_touch(self, judgment: Judgment, place: Place, body: Footprint) -> None:
        sensor, steady = judgment.sensor, self._steady.get(judgment.sensor)
        pressed = [sector for sector in judgment.sectors if sector.finding is Finding.OBSTACLE]
        if not pressed:
            # If the robot did not back off, the bumper was let go by whatever pressed it.
            if steady and abs(steady.place.position - place.position) > 0.002:
                self.lose(sensor, place)
            self.ignore(sensor)
            return
        points = place.to_fixed(joined([touched(body, s.bearing, s.width) for s in pressed]))
        found = [Hazard(sensor, Sense.TOUCH, Finding.OBSTACLE, judgment.confidence, points)]
        self._live[sensor] = found
        # The obstacle is where the bumper was pressed deepest.
        toward = (complex(points.mean()) - place.position).conjugate()
        if not steady or ((place.position - steady.place.position) * toward).real >= 0:
            self._steady[sensor] = _Steady(found, place)


def _sure_points(hazards: list[Hazard], sure: float) -> Points:
    return joined([hazard.points for hazard in hazards if hazard.confidence >= sure])


def _confirmed(hazard: Hazard, before: Points, place: Place, body: Footprint) -> Hazard:
    if hazard.sense is Sense.RANGE:
        hazard = hazard.only(np.abs(hazard.points - place.position) < body.reach + REMEMBER_WITHIN)
    return hazard.only(gaps(hazard.points, before) < CONFIRMED_WITHIN)
