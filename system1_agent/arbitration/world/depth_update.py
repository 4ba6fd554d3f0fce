"""A depth camera or a point cloud measures hazards at any height, and also the floor."""

from __future__ import annotations

from itertools import compress, filterfalse, pairwise

import numpy as np

from ...vocabulary import Finding, Sector, Sense
from .geometry import NO_POINTS, Mask, Points, gaps, joined
from .hazards import SAME_THING, Hazard, Stage, points_of
from .projection import NEAR_EDGE, Observation, spot_of
from .seen_ground import FLOOR_SIGHT, UNLIMITED, SeenGround, on_floor
from .update import CONFIRMED_WITHIN, Update

AT_REST = 0.004  # m or rad between two judgments
SAME_BODY = 0.25  # m from a moving thing's points
SAME_FACE = 0.06  # m between two sensors' points of one surface
INTO_A_HOLE = np.array([0.06, 0.12])  # m beyond the place where the depth ends
SIDE_OF_VIEW = 0.15  # rad
SAME_PIXELS = 0.01  # m by which a flaw in the picture may shift


class DepthUpdate(Update):
    remembers_within = FLOOR_SIGHT + 0.05  # so that all floor that counts has its obstacles

    def find(self) -> list[Hazard]:
        seen = self.seen
        explained = self._glare() + self._shadows()
        sectors = [
            each._replace(finding=Finding.UNKNOWN, confidence=1.0) if self._is_hole(each) else each
            for each in seen.sectors
            if each not in explained
        ]
        found = [h._replace(is_low=True) for h in seen.hazards(list(filter(self._is_low, sectors)))]
        found += seen.hazards(list(filterfalse(self._is_low, sectors)))
        self._gone = self._vanished(found)
        met = self.map.met.get(seen.sensor)
        if met is None or seen.pose.moved_from(met[0]) >= AT_REST:
            self.map.met[seen.sensor] = seen.pose, points_of(found)
        return found

    def clears(self, hazard: Hazard) -> Mask | bool:
        """It sees what other light shows, but no glass, which a sonar or a bumper may have met."""
        sensors = self.seen.settings.sensors
        sees_it = sensors[self.seen.sensor].uses_light and (
            hazard.may_be_drop or sensors[hazard.sensor].uses_light
        )
        is_own = hazard.sensor == self.seen.sensor
        if not (sees_it or is_own or hazard.sense is Sense.VISION):
            return False
        if hazard.finding is Finding.UNKNOWN or (hazard.is_measured_drop and not is_own):
            shows_floor = [
                each.finding is not Finding.OBSTACLE or each.distance > each.near + SAME_FACE
                for each in self.seen.sectors
            ]
            floor = self.seen.wedges.only(np.array(shows_floor, bool))
            return on_floor(floor, hazard.points) | self._is_taken_back(hazard)
        cleared = self.in_view(hazard.points, NEAR_EDGE)
        if is_own:
            is_drop = hazard.finding is Finding.DROP
            cleared |= self._lies_amid_floor(hazard.points) if is_drop else self._has_left(hazard)
        if is_own and hazard.is_low:
            wedges = self.seen.wedges
            near = wedges.near - wedges.floor_begins - 2 * NEAR_EDGE
            held = wedges.hold(hazard.points, beside=SAME_PIXELS, near=near, far=-SAME_THING)
            cleared |= held.any(axis=1)
        return cleared | self._is_taken_back(hazard)

    def _lies_amid_floor(self, points: Points) -> Mask:
        """The floor shows from nearer than the robot's whole height does."""
        wedges, is_free = self.seen.wedges, [e.finding is Finding.FREE for e in self.seen.sectors]
        floor = wedges.only(np.array(is_free, bool))
        near = floor.near - floor.floor_begins - NEAR_EDGE
        far = np.minimum(floor.floor_begins + FLOOR_SIGHT - floor.far, -INTO_A_HOLE[1])
        return np.asarray(floor.hold(points, near=near, far=far).any(axis=1))

    def _has_left(self, hazard: Hazard) -> Mask | bool:
        """A foot that comes and goes while the robot stands takes along no toy that lay there."""
        if not len(self._gone):
            return False
        was_met = gaps(self._gone, self.map.met[self.seen.sensor][1]) < CONFIRMED_WITHIN
        is_new = hazard.travelled > self.seen.pose.travelled - AT_REST
        of_old = gaps(hazard.points, self._gone[was_met]) < SAME_THING
        return np.asarray(of_old | (is_new & (gaps(hazard.points, self._gone) < SAME_THING)))

    def _is_taken_back(self, hazard: Hazard) -> Mask | bool:
        """An edge in the blind zone that was only inferred, from the spot that now shows floor."""
        seen, wedges = self.seen, self.seen.wedges
        is_same_view = hazard.sensor == seen.sensor and seen.pose.moved_from(hazard.pose) < AT_REST
        if not (is_same_view and hazard.may_be_drop):
            return False
        # In its lane, such an edge is put at the rim. One that lies further on was seen.
        local = seen.pose.to_robot(hazard.points)
        is_inferred = seen.body.clearance(local) < SAME_PIXELS
        is_inferred |= np.abs(local.imag) > seen.body.half_width - NEAR_EDGE
        # A thing that stands just past the edge only hides the lower floor.
        is_free = np.array([each.finding is Finding.FREE for each in seen.sectors], bool)
        wedges = wedges.only(is_free | (wedges.far > 2 * wedges.floor_begins))
        held = wedges.hold(hazard.points, beside=SAME_PIXELS, near=wedges.near, far=-NEAR_EDGE)
        is_new = hazard.travelled > seen.pose.travelled - AT_REST
        return np.asarray(held.any(axis=1) & is_inferred & is_new)

    def out_of_view(self) -> list[Hazard]:
        left = super().out_of_view()
        return [h if h.is_measured_drop else h.apart_from(self._gone, SAME_THING) for h in left]

    def confirm(self) -> list[Hazard]:
        twice = self.found_twice([h.only(~self._is_ghost(h)) for h in self.found])
        self.map.table.put(Stage.PASSING, self.seen.sensor, twice)
        return [self._worth_remembering(hazard) for hazard in twice]

    def _is_low(self, sector: Sector) -> bool:
        return sector.finding is Finding.OBSTACLE and 0 < sector.near < self.seen.judgment.overhead

    def _is_hole(self, sector: Sector) -> bool:
        return sector.finding is Finding.FREE and sector.confidence < self.seen.sure

    def _glare(self) -> list[Sector]:
        """Holes with floor behind them, all of whose own floor has been measured before."""
        pairs = pairwise(self.seen.sectors)
        holes = [(a, b.near) for a, b in pairs if self._is_hole(a) and a.bearing == b.bearing]
        return [hole for hole, end in holes if was_floor(self.seen, self.map.ground, hole, end)]

    def _shadows(self) -> list[Sector]:
        """Holes behind a known obstacle, which has come too near to give a depth of its own."""
        is_hole = np.array(list(map(self._is_hole, self.seen.sectors)), bool)
        if not is_hole.any():
            return []
        known = (h for h in self.map.hazards if h.is_ranged and not h.may_be_drop)
        holes = self.seen.wedges.only(is_hole)
        too_near = holes.floor_begins + INTO_A_HOLE[1] - holes.far
        held = holes.hold(
            points_of(filter(self.is_sure, known)), beside=SAME_FACE, near=UNLIMITED, far=too_near
        )
        return list(compress(compress(self.seen.sectors, is_hole), np.asarray(held.any(axis=0))))

    def _vanished(self, found: list[Hazard]) -> Points:
        """A tall thing shows even in the floor's blind zone. If it vanishes while the robot
        stands, it has left."""
        seen, standing = self.seen, self.map.table.of(Stage.PASSING, self.seen.sensor)
        if not standing or seen.pose.moved_from(standing[0].pose) >= AT_REST:
            return NO_POINTS
        points = points_of(standing)
        gone = points[gaps(points, points_of(filter(self.is_sure, found))) > CONFIRMED_WITHIN]
        return gone[seen.wedges.hold(gone, near=seen.wedges.near).any(axis=1)]

    def _is_ghost(self, hazard: Hazard) -> Mask:
        """What has turned up near by and rides along with the robot lies nowhere on the floor."""
        seen, points = self.seen, hazard.points
        moved = seen.pose.moved_from(self.before[0].pose) if self.before else 0.0
        if moved < AT_REST or hazard.finding is not Finding.OBSTACLE:
            return np.zeros(len(points), bool)
        carried = seen.pose.to_fixed(self.before[0].pose.to_robot(points_of(self.before)))
        known = points_of(self.map.table.of(Stage.PASSING, seen.sensor))
        origin = seen.wedges.origin[0]
        rides = gaps(points, carried) < min(SAME_PIXELS, moved / 2)
        rides &= gaps(points, known) > CONFIRMED_WITHIN
        rides &= np.abs(points - origin) < seen.wedges.near.max() + CONFIRMED_WITHIN
        if not rides.any():
            return rides
        # So does the side of a real thing, as it slides out of the view.
        beside = (
            origin + (points - origin) * np.exp(SIDE_OF_VIEW * np.array([[1j], [-1j]]))
        ).ravel()
        is_inside = seen.wedges.hold(beside, near=UNLIMITED, far=UNLIMITED).any(axis=1)
        return np.asarray(rides & is_inside.reshape(2, -1).all(axis=0))

    def _knows_edge(self) -> bool:
        """Whether the edge that lies somewhere in its blind zone was measured on the way there."""
        is_guess = [
            each.finding is Finding.DROP and not each.distance for each in self.seen.sectors
        ]
        blind = self.seen.wedges.only(np.array(is_guess, bool))
        known = (h for h in self.map.table.of(Stage.REMEMBERED) if h.is_measured_drop)
        held = blind.hold(
            points_of(known), beside=SAME_FACE, near=UNLIMITED, far=blind.floor_begins
        )
        return any(is_guess) and bool(held.any(axis=0).all())

    def _worth_remembering(self, hazard: Hazard) -> Hazard:
        """Not what moves on, nor what a lidar sees, which can still clear it from close by."""
        if hazard.finding is Finding.DROP:
            # Where no floor shows before a low thing, its top can pass for floor that then falls.
            things = (each for each in self.found if each.finding is Finding.OBSTACLE)
            hazard = hazard.apart_from(points_of(things), SAME_FACE)
            # Or the robot would brake over the guesses at its rim, and find them behind it.
            is_guess = (
                self.seen.body.clearance(self.seen.pose.to_robot(hazard.points)) < SAME_PIXELS
            )
            return hazard.only(~is_guess) if is_guess.any() and self._knows_edge() else hazard
        hazard = hazard.apart_from(joined([t.points for t in self.map.moving.found]), SAME_BODY)
        if hazard.finding is Finding.UNKNOWN:  # over measured floor, it is glare
            outward = np.exp(1j * np.angle(hazard.points - self.seen.wedges.origin[0]))
            inside = (hazard.points + INTO_A_HOLE[:, None] * outward).ravel()
            is_glare = self.map.ground.is_floor(inside).reshape(2, -1).all(axis=0)
            return hazard.only(~np.asarray(is_glare))
        sensors, found = self.seen.settings.sensors, self.map.table.of(Stage.FOUND)
        scanned = (h for h in found if h.sense is Sense.RANGE and sensors[h.sensor].uses_light)
        return hazard.apart_from(points_of(filter(self.is_sure, scanned)), SAME_FACE)


def was_floor(seen: Observation, ground: SeenGround, sector: Sector, until: float) -> bool:
    """Whether floor has been measured just past the sector's end, and on `until` that distance."""
    start = max(sector.distance, sector.near) + INTO_A_HOLE[0]
    distances = np.arange(start, max(until, start + INTO_A_HOLE[1]), INTO_A_HOLE[0])
    spots = [spot_of(seen.judgment, sector._replace(distance=each)) for each in distances]
    return bool(ground.is_floor(seen.pose.to_fixed(np.array(spots)), SAME_PIXELS).all())
