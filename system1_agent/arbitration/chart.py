"""Puts judgments on the floor: what each sensor finds now, and what has slipped out of its view.

A hazard is cleared only by a sensor that could have seen it: the one that found it, or its like. So
a lidar, which looks over a low object, through glass and past a drop, can clear none of them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..settings import Settings
from ..vocabulary import Finding, Judgment, Sense
from .footprint import Footprint
from .free_space import FreeSpace
from .hazards import Hazard, Wedges
from .memory import Memory
from .placing import NEAR_EDGE, found_by, in_view_of, touched, vision_noise
from .plane import Floats, Place, Points, gaps, joined
from .posts import Posts
from .releases import Releases
from .seen_ground import SeenGround
from .waiver import Waiver

CONFIRMED_WITHIN = 0.12  # m between a point and one of the judgment before
REMEMBER_WITHIN = 0.7  # m from the body, for what rangers find
SAME_THING = 0.16  # m within which two findings may be parts of one obstacle
TURNED, SHIFTED, TIGHT_TURN = 0.08, 0.04, 0.5  # rad, m, and a turning radius in m
STILL_TURNING = 0.01  # rad between two judgments
IMPACT_WIDTH = 1.2
SAME_HEIGHT = 0.03


class _Steady(NamedTuple):
    """What a sensor has found twice running, which makes it worth remembering, and from where."""

    hazards: list[Hazard]
    place: Place


class Chart:
    def __init__(self) -> None:
        self.memory = Memory()
        self.travel_error = 0.0  # the share by which the distance travelled may be too short
        self._live: dict[str, list[Hazard]] = {}
        self._steady: dict[str, _Steady] = {}
        self._yaws: dict[str, float] = {}  # at each beam's last judgment
        # For each sensor the first that was heard of those which see what it sees, and that one's
        # type, sense and height.
        self._likes: dict[str, tuple[str, str, Sense, float]] = {}
        self._free_space: dict[str, FreeSpace] = {}  # for each such group
        self.seen_ground = SeenGround()
        self._posts = Posts()
        self._releases = Releases()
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
        kind = settings.sensors[sensor].type
        group = self._group(judgment, kind)
        seen = [sector for sector in judgment.sectors if sector.finding is not Finding.UNKNOWN]
        found = found_by(judgment, [s for s in seen if s.distance <= reach], place, settings, body)
        wedges = Wedges.of(judgment, seen, place)
        if sense is not Sense.FLOOR:
            self.seen_ground.add(judgment, seen, wedges, place, settings)
        if kind == "range" and sense is Sense.RANGE and any(s.confidence < sure for s in seen):
            self._live[sensor] = found  # an unconfirmed echo neither clears nor leaves anything
            return
        before = _sure_points(self._live.get(sensor, []), sure)
        steady = self._steady.get(sensor, _Steady([], place))
        is_beam = (
            sense is Sense.RANGE
            and len(judgment.sectors) == len(seen) == 1
            and seen[0].confidence >= sure
            and not any(hazard.finding is Finding.DROP for hazard in found + steady.hazards)
        )
        if is_beam:
            found, lasting = self._narrowed(found, wedges, sensor, place)
        elif sense is Sense.VISION:
            found, lasting = self._believed(found, judgment.captured, place, sure)
        else:
            lasting = [hazard for hazard in found if hazard.confidence >= sure]
        was_lost, self._live[sensor] = sensor not in self._live, found

        def is_alike(hazard: Hazard) -> bool:
            return hazard.sensor == sensor or self._likes.get(hazard.sensor, "_")[0] == group

        in_view = in_view_of(judgment, seen, wedges, place, sure)
        self.memory.clear(is_alike, lambda points: in_view(points, NEAR_EDGE))
        slipping: list[Hazard] | None = steady.hazards
        if is_beam:
            ending = self._posts.follow(judgment, place, found, is_new=not lasting)
            slipping = self._turned_from(sensor, steady, found, place)
            if ending.hidden:
                self.memory.add(ending.hidden, place)
            elif ending.is_taken_away or (was_lost and not _is_gone(steady, found)):
                # What was remembered of it has gone with it, or is heard again.
                old = joined([hazard.points for hazard in steady.hazards])
                self.memory.clear(is_alike, lambda points: gaps(points, old) < SAME_THING)
        if slipping is None:
            return
        # A robot at rest has the same picture as before, right up to its edge.
        moved = abs(place.position - steady.place.position) + abs(place.yaw - steady.place.yaw)
        for hazard in slipping:
            out_of_view = ~in_view(hazard.points, min(NEAR_EDGE, 3 * moved) - 1e-6)
            self.memory.add(hazard.only(out_of_view), place)
        within = body.reach + REMEMBER_WITHIN + max((s.near for s in seen), default=0.0)
        confirmed = (_confirmed(hazard, before, place, within) for hazard in lasting)
        self._steady[sensor] = _Steady([each for each in confirmed if len(each.points)], place)

    def lose(self, sensor: str, place: Place) -> None:
        """A sensor has failed or cannot tell: what it last found is out of view."""
        self.seen_ground.lose(sensor)
        if self._live.pop(sensor, None) and sensor in self._steady:
            for hazard in self._steady[sensor].hazards:
                self.memory.add(hazard, place)

    def ignore(self, sensor: str) -> None:
        self.seen_ground.lose(sensor)
        self._live.pop(sensor, None)
        self._steady.pop(sensor, None)

    def remember_impact(self, sensor: str, direction: float, place: Place, body: Footprint) -> None:
        points = place.to_fixed(touched(body, direction, IMPACT_WIDTH))
        self.memory.add(Hazard(sensor, Sense.MOTION, Finding.OBSTACLE, 1.0, points), place)

    def forget(self) -> None:
        """For a robot that has been carried elsewhere."""
        self._keep_only(lambda _: False)
        self._releases = Releases()

    def reset(self) -> None:
        """Forgets all but the drops."""
        self._keep_only(lambda hazard: hazard.finding is Finding.DROP)
        self._releases = Releases()

    def release(self, place: Place, *, drop: bool) -> None:
        """Forgets remembered obstacles, and disbelieves the cameras round their nearest hazard.

        With `drop` the same goes for what a camera takes for a drop. A measured one always stays.
        """

        def stays(hazard: Hazard) -> bool:
            return hazard.is_measured_drop or (hazard.finding is Finding.DROP and not drop)

        seen = joined([h.points for h in self.hazards if h.sense is Sense.VISION and not stays(h)])
        self._keep_only(stays)
        if len(seen):
            spot = complex(seen[np.abs(seen - place.position).argmin()])
            self._releases.add(spot, place, drop=drop)
        for sensor, found in self._live.items():
            kept = (
                self._releases.without(h, place) if h.sense is Sense.VISION else h for h in found
            )
            self._live[sensor] = [hazard for hazard in kept if len(hazard.points)]

    def is_released(self, now: float, place: Place, reach: float) -> bool:
        """Whether ground on which a camera is disbelieved lies within `reach`."""
        is_waived = self._waiver is not None and self._waiver.holds(now, place)
        return is_waived or self._releases.are_within(reach, place)

    def waive(self, waiver: Waiver | None) -> None:
        """A habit's release, which takes the place of the last one."""
        self._waiver = waiver
        if waiver:
            sensor = waiver.sensor
            self.memory.discard(waiver.covers)
            self._live[sensor] = waiver.without(self._live.get(sensor, []))
            if steady := self._steady.get(sensor):
                self._steady[sensor] = steady._replace(hazards=waiver.without(steady.hazards))

    def _keep_only(self, stays: Callable[[Hazard], bool]) -> None:
        self.memory.keep_only(stays)
        self._free_space.clear()
        self._waiver = None
        for sensor, (hazards, place) in self._steady.items():
            self._steady[sensor] = _Steady(list(filter(stays, hazards)), place)

    def _group(self, judgment: Judgment, kind: str) -> str:
        """Rangers see the same only at the same height. A user's own judge is like no other."""
        height = judgment.z if judgment.sense is Sense.RANGE else 0.0
        alike = (
            like
            for like in self._likes.values()
            if like[1:3] == (kind, judgment.sense) and abs(like[3] - height) <= SAME_HEIGHT
        )
        own = judgment.sensor, kind, judgment.sense, height
        self._likes[judgment.sensor] = own if kind == "external" else next(alike, own)
        return self._likes[judgment.sensor][0]

    def _narrowed(
        self, found: list[Hazard], beam: Wedges, sensor: str, place: Place
    ) -> tuple[list[Hazard], list[Hazard]]:
        """An echo's arc without its free parts; and again, if it comes from a fixed thing."""
        group = self._likes[sensor][0]
        if group not in self._free_space:
            self._free_space[group] = FreeSpace()
        possible = (
            self._free_space[group].possible(found[0].points, place, self.travel_error)
            if found
            else None
        )
        self._free_space[group].add(sensor, beam, place)
        if possible is None:
            return found, []
        narrowed = found[0].only(possible)
        return [narrowed], [narrowed]

    def _believed(
        self, found: list[Hazard], captured: float, place: Place, sure: float
    ) -> tuple[list[Hazard], list[Hazard]]:
        """A camera's hazards that count now, and those of them that are worth remembering."""
        if self._waiver and self._waiver.holds(captured, place):
            found = self._waiver.without(found)
        found = [self._releases.without(hazard, place) for hazard in found]
        found = [
            h
            if h.finding is Finding.DROP
            else self._unranged(h, sure, vision_noise(h.points, place))
            for h in found
        ]
        found = [hazard for hazard in found if len(hazard.points)]
        # Or a box that is taken away would leave a ghost under the picture's edge.
        return found, [self._unranged(h, sure, SAME_THING) for h in found if h.confidence >= sure]

    def _turned_from(
        self, sensor: str, steady: _Steady, found: list[Hazard], place: Place
    ) -> list[Hazard] | None:
        """The echo that a beam may have swung away from; None if it is too early to say."""
        is_turning = abs(place.yaw - self._yaws.get(sensor, place.yaw)) > STILL_TURNING
        self._yaws[sensor] = place.yaw
        if not steady.hazards:
            return []
        turned = abs(place.yaw - steady.place.yaw)
        shifted = abs(place.position - steady.place.position)
        is_gone = _is_gone(steady, found)
        if shifted < TIGHT_TURN * turned and (turned > TURNED or (is_gone and is_turning)):
            return steady.hazards
        return [] if is_gone or shifted > SHIFTED else None

    def _unranged(self, hazard: Hazard, sure: float, within: float | Floats) -> Hazard:
        """A camera's hazard without what a ranger has measured too, and measured better."""
        ranged = [h for found in self._live.values() for h in found if h.sense is Sense.RANGE]
        return hazard.only(gaps(hazard.points, _sure_points(ranged, sure)) > within)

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


def _is_gone(steady: _Steady, found: list[Hazard]) -> bool:
    old = joined([hazard.points for hazard in steady.hazards])
    return len(old) > 0 and (not found or gaps(old, found[0].points).min() > CONFIRMED_WITHIN)


def _confirmed(hazard: Hazard, before: Points, place: Place, within: float) -> Hazard:
    if hazard.sense is Sense.RANGE and not hazard.is_measured_drop:
        hazard = hazard.only(np.abs(hazard.points - place.position) < within)
    return hazard.only(gaps(hazard.points, before) < CONFIRMED_WITHIN)
