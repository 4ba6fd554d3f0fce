"""A camera's findings are opinions with rough distances, so a measurement takes their place."""

from __future__ import annotations

import numpy as np

from ...vocabulary import Finding, Sector, Sense
from .geometry import Mask, Points, gaps
from .hazards import SAME_THING, Hazard, Stage, points_of, without
from .projection import NEAR_EDGE, NO_BLIND_ZONE, SPACING
from .update import CONFIRMED_WITHIN, Update

NOISE, NOISE_SHARE = 0.08, 0.075  # m, and more for each m of range
LIKELY = 0.6
DROP_LASTS = 2.0  # s for which the camera must show neither a hazard nor a doubt there
SAME_EDGE = 0.1  # m
FILLS_WITHIN = 1.0  # m within which a wall can fill the picture


class CameraUpdate(Update):
    def find(self) -> list[Hazard]:
        seen = self.seen
        senses = {each.sense for each in seen.settings.sensors.values()}
        self._measures_drops = not senses.isdisjoint((Sense.FLOOR, Sense.DEPTH))
        ranged = (h for h in self.map.table.of(Stage.FOUND) if h.is_ranged)
        self._measured = points_of(h for h in ranged if h.confidence >= seen.sure)
        found = without(super().find(), self._is_on_measured_floor)
        if not self._measures_drops:
            found = self._with_recent_drops(found)
        return without(found, self._is_measured)

    def clears(self, hazard: Hazard) -> Mask | bool:
        cleared = super().clears(hazard)
        if hazard.sense is not Sense.VISION or hazard.finding is not Finding.OBSTACLE:
            return cleared
        # No obstacle can be where the robot stands, and no camera could see that spot.
        return cleared | (self.seen.body.clearance(self.seen.pose.to_robot(hazard.points)) < 0)

    def confirm(self) -> list[Hazard]:
        """Not what is measured, or a box that is taken away would stay below the picture's edge."""
        is_wall = self._faces_plain_wall()
        found = [h for h in self.found if not (is_wall and h.finding is Finding.OBSTACLE)]
        confirmed = self.found_twice([h.apart_from(self._measured, SAME_THING) for h in found])
        edges, kept = points_of(h for h in self.before if h.may_be_drop), []
        for hazard in (each for each in confirmed if each.may_be_drop):
            # Now and then a wall passes for a drop in one frame. It stays the obstacle that it was.
            is_new, sure = gaps(hazard.points, edges) > CONFIRMED_WITHIN, self.seen.sure
            wall = hazard._replace(
                finding=Finding.OBSTACLE, confidence=max(hazard.confidence, sure)
            )
            kept += [hazard.only(~is_new), wall.only(is_new)]
        return [each for each in confirmed if not each.may_be_drop] + kept

    def is_sure(self, hazard: Hazard) -> bool:
        """A drop that is only likely counts too, if nothing else could find it again."""
        return super().is_sure(hazard) or (hazard.may_be_drop and not self._measures_drops)

    def in_view(self, points: Points, edge: float) -> Mask:
        far = np.array([_cleared_beyond(each, self.seen.sure) for each in self.seen.sectors])
        held = self.seen.wedges.hold(points, beside=1e-6, near=-edge, far=far)
        return np.asarray(held.any(axis=1))

    def _is_on_measured_floor(self, hazard: Hazard) -> Mask | bool:
        seen, ground = self.seen, self.map.ground
        if not (sensors := ground.sensors(Sense.DEPTH)):
            return False
        floor = ground.recent(sensors, seen.judgment.captured, seen.settings.robot.creep_speed)
        # The two views often begin at one line, and a camera's distances are rough.
        outward = NOISE * np.exp(1j * np.angle(hazard.points - seen.pose.position))
        held = floor.hold(np.append(hazard.points, hazard.points + outward), beside=0.02)
        return np.asarray(held.any(axis=1).reshape(2, -1).any(axis=0))

    def _faces_plain_wall(self) -> bool:
        """What fills the picture is put at the lens, also if it is measured further on."""
        if any(each.distance > NO_BLIND_ZONE for each in self.seen.sectors):
            return False
        return bool(self.seen.wedges.hold(self._measured, far=FILLS_WITHIN).any(axis=0).all())

    def _is_measured(self, hazard: Hazard) -> Mask | bool:
        """A plain wall can pass for a drop. Only a robot that could measure one takes that risk."""
        if hazard.finding is Finding.DROP and not self._measures_drops:
            return False
        noise = NOISE + NOISE_SHARE * np.abs(hazard.points - self.seen.pose.position)
        return gaps(hazard.points, self._measured) <= noise

    def _with_recent_drops(self, found: list[Hazard]) -> list[Hazard]:
        """From close by an edge looks like a rug's, and a model wavers from frame to frame."""
        now, shown = self.seen.judgment.captured, points_of(found)
        recent = [
            hazard._replace(pose=self.seen.pose)
            for hazard in self.confirmed
            if hazard.may_be_drop and abs(now - hazard.captured) < DROP_LASTS
        ]
        if not recent:
            return found
        edge = points_of(recent)
        drops = [hazard for hazard in found if hazard.may_be_drop] or recent
        confidence = max(hazard.confidence for hazard in drops)
        doubted = self.seen.hazard(Finding.DROP, confidence, edge[gaps(edge, shown) <= SAME_EDGE])
        new = (h.apart_from(edge, SPACING) if h.may_be_drop else h for h in found)
        return [doubted, *(hazard.apart_from(shown, SAME_EDGE) for hazard in recent), *new]


def _cleared_beyond(sector: Sector, sure: float) -> float:
    """How far past its end a sector replaces earlier guesses."""
    if sector.finding is not Finding.FREE:
        return 2 * NOISE if sector.confidence >= sure else -NOISE
    # What was called a hazard and is now more likely floor stays a doubt, but no more.
    is_withdrawn = LIKELY <= sector.confidence < sure and sector.distance > sector.near + NEAR_EDGE
    return NOISE / 2 if is_withdrawn else -NOISE
