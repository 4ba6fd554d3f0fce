"""The one update by which a judgment changes the map.

Each kind of sensor may answer its four questions in its own way, and none overrides `apply`.
"""

from __future__ import annotations

import math

import numpy as np

from ...vocabulary import Finding, Sense
from .geometry import Mask, Points, gaps
from .hazard_map import HazardMap
from .hazards import SAME_POINT, SAME_THING, Hazard, Stage, points_of
from .projection import NEAR_EDGE, NO_BLIND_ZONE, Observation, spot_of

RANGE_NOISE = 0.04
CONFIRMED_WITHIN = 0.12  # m between a point and one of the judgment before
SAME_HEIGHT = 0.03
BETWEEN_BEAMS = 0.005  # rad
FLOOR_SPOT = 0.12  # m round a cliff sensor's spot that count as seen


class Update:
    remembers_within = 0.7  # m beyond the body and the blind zone, for a measured obstacle

    def __init__(self, hazard_map: HazardMap, seen: Observation, travel_error: float) -> None:
        """`travel_error` is the share by which the robot may have come further than it reckons."""
        self.map, self.seen, self.travel_error = hazard_map, seen, travel_error
        self.before = hazard_map.table.of(Stage.FOUND, seen.sensor)
        self.confirmed = hazard_map.table.of(Stage.CONFIRMED, seen.sensor)

    def apply(self) -> None:
        seen, table = self.seen, self.map.table
        self.found = self.map.unreleased(self.find(), seen.judgment.captured, seen.pose)
        table.put(Stage.FOUND, seen.sensor, self.found)
        if seen.judgment.sense not in (Sense.TOUCH, Sense.OBJECT):
            self.map.ground.add(seen)
        # A detector could never clear a memory, and an echo that may be false must not.
        if seen.judgment.sense is Sense.OBJECT or seen.is_unconfirmed:
            return
        table.remove(lambda hazard: hazard.remembered and self.clears(hazard))
        for hazard in self.out_of_view():
            table.remember(hazard, seen.pose)
        table.put(Stage.CONFIRMED, seen.sensor, self.confirm())

    def find(self) -> list[Hazard]:
        """What does it find now?"""
        return self.seen.hazards(self.seen.sectors)

    def clears(self, hazard: Hazard) -> Mask | bool:
        """Which points of a remembered hazard does it show to be gone?"""
        could_see = self.sees_like(hazard.sensor, hazard.sense, hazard.height)
        return could_see and self.in_view(hazard.points, NEAR_EDGE)

    def out_of_view(self) -> list[Hazard]:
        """What had it confirmed, and can see no longer?"""
        left = []
        for hazard in self.confirmed:
            # A robot at rest has the same picture as before, right up to its edge.
            edge = min(NEAR_EDGE, 3 * self.seen.pose.moved_from(hazard.pose)) - 1e-6
            left.append(hazard.only(~self.in_view(hazard.points, edge)))
        return left

    def confirm(self) -> list[Hazard]:
        """What is to be remembered, if it leaves the view?"""
        return self.found_twice(self.found)

    def found_twice(self, found: list[Hazard]) -> list[Hazard]:
        seen, confirmed = self.seen, []
        before = points_of(filter(self.is_sure, self.before))
        for hazard in filter(self.is_sure, found):
            if hazard.is_ranged and not hazard.is_measured_drop:
                within = seen.body.reach + self.remembers_within + seen.wedges.near.max()
                hazard = hazard.only(np.abs(hazard.points - seen.pose.position) < within)
            confirmed.append(hazard.only(gaps(hazard.points, before) < CONFIRMED_WITHIN))
        return confirmed

    def is_sure(self, hazard: Hazard) -> bool:
        return hazard.confidence >= self.seen.sure

    def sees_like(self, sensor: str, sense: Sense, height: float) -> bool:
        """Whether it sees all that the other does. Rangers do so only at the same height."""
        judgment, sensors = self.seen.judgment, self.seen.settings.sensors
        own = sensors[judgment.sensor]
        return sensor == judgment.sensor or (
            own.sees_like_others
            and (sensors[sensor].type, sense) == (own.type, judgment.sense)
            and (sense is not Sense.RANGE or abs(height - judgment.z) <= SAME_HEIGHT)
        )

    def in_view(self, points: Points, edge: float) -> Mask:
        """The points that it would have seen. A picture's lowest `edge` metres do not count."""
        seen, wedges = self.seen, self.seen.wedges
        near = np.where(wedges.near > NO_BLIND_ZONE, -NEAR_EDGE, wedges.near)
        # Only a sure finding takes the place of an old one. Free ground may end for want of sight.
        ends = (s.finding is not Finding.FREE and s.confidence >= seen.sure for s in seen.sectors)
        far = [RANGE_NOISE if is_sure else -RANGE_NOISE for is_sure in ends]
        held = wedges.hold(points, beside=0.005, near=near, far=np.array(far))
        return np.asarray(held.any(axis=1))


class LidarUpdate(Update):
    """For any ranger that measures just where a hazard is."""

    def out_of_view(self) -> list[Hazard]:
        """Also what it saw from afar, in directions in which it no longer looks."""
        wedges, left = self.seen.wedges, super().out_of_view()
        if len(wedges.origin) < 2 or wedges.half_width.sum() > math.pi - BETWEEN_BEAMS:
            return left
        starts = (-np.angle(wedges.unturn) - wedges.half_width) % math.tau
        order = starts.argsort()
        afar = self.seen.body.reach + self.remembers_within
        for hazard in filter(self.is_sure, self.before):
            # What is nearer has been confirmed by now, or else was a false return.
            hazard = hazard.only(np.abs(hazard.points - hazard.pose.position) >= afar)
            angles = np.angle(hazard.points - wedges.origin[0]) % math.tau
            nearest = order[starts[order].searchsorted(angles) - 1]
            outside = (angles - starts[nearest]) % math.tau - 2 * wedges.half_width[nearest]
            left.append(hazard.only(outside > BETWEEN_BEAMS))
        return left


class CliffUpdate(Update):
    """A ranger that looks down sees one spot of floor. A user's judge may see more."""

    def in_view(self, points: Points, edge: float) -> Mask:
        seen = self.seen
        spots = [spot_of(seen.judgment, s) for s in seen.sectors if s.finding is Finding.FREE]
        apart = gaps(points, seen.pose.to_fixed(np.array(spots, complex)))
        # A drop that goes on is an edge and no black spot, so floor beside it says little.
        is_edge = ((apart > SAME_THING) & (apart < 2 * SAME_THING)).any()
        at_spot = apart < (SAME_POINT if is_edge else FLOOR_SPOT)
        on_floor = seen.wedges.hold(points, near=-NEAR_EDGE, far=-RANGE_NOISE).any(axis=1)
        return np.asarray(at_spot | on_floor)
