"""A sonar tells how far away a thing is, but not where in its cone.

So its arc is narrowed by the ground that was seen. A side sonar's echo from a door jamb spreads
across the robot's path. The front sonar looked through the doorway a metre earlier, so that part
of the arc can go.
"""

from __future__ import annotations

import math

import numpy as np

from ...settings import Settings
from ...vocabulary import Sense
from .geometry import Mask, Points, gaps
from .hazards import SAME_THING, Hazard, HazardTable, Stage, points_of
from .update import CONFIRMED_WITHIN, RANGE_NOISE, Update

FALSE_ECHOES = 3
EDGES = (0.01, 0.04)  # m inside a wedge's sides that may not be free; more, before blaming a mover
TURNED, SHIFTED, TIGHT_TURN = 0.08, 0.04, 0.5  # rad, m, and a turning radius in m
STILL_TURNING = 0.01  # rad between two judgments
SAME_RANGE = 0.025  # m between an echo's arc and a lidar's point


def is_scanned(arc: Points, table: HazardTable, settings: Settings) -> bool:
    """Whether a lidar shows the thing on that arc, of which the rest would only close doors."""
    found = (h for h in table.of(Stage.FOUND) if h.confidence >= settings.confidence.sure)
    scanned = points_of(h for h in found if settings.sensors[h.sensor].is_precise)
    return bool(gaps(arc, scanned).min(initial=np.inf) < SAME_RANGE)


class SonarUpdate(Update):
    def find(self) -> list[Hazard]:
        seen, arcs, echoes = self.seen, super().find(), self.map.echoes
        narrowed = ((arc, self._possible(arc.points)) for arc in arcs)
        # Empty if the echo is from something that has moved there.
        self._fixed = [arc.only(kept) for arc, kept in narrowed if kept is not None]
        found, old = self._fixed or arcs, points_of(self.confirmed)
        self._has_ended = len(old) > 0 and gaps(old, points_of(found)).min() > CONFIRMED_WITHIN
        is_heard_again = seen.sensor not in echoes.tracks and not self._has_ended
        self._old, self._corners = old, echoes.corners(seen.sensor)
        self._lost = echoes.follow(seen, found, self.travel_error, is_new=not self._fixed)
        self._is_settled = self._lost.is_taken_away or is_heard_again
        return found

    def clears(self, hazard: Hazard) -> Mask | bool:
        cleared = super().clears(hazard)
        if self._is_settled and cleared is not False:
            # What was remembered of the thing has gone with it, or is heard again. A corner
            # beside the beam is not heard.
            of_it, of_corner = (gaps(hazard.points, each) for each in (self._old, self._corners))
            if self._lost.is_taken_away:
                return cleared | (np.minimum(of_it, of_corner) < SAME_THING)
            return cleared | ((of_it < SAME_THING) & (of_corner > SAME_RANGE))
        return cleared

    def in_view(self, points: Points, edge: float) -> Mask:
        """Most points lie far from its one beam, which is quickly told."""
        beam = self.seen.wedges
        local = (points - beam.origin[0]) * beam.unturn[0]
        is_toward = local.real >= np.abs(local) * math.cos(beam.half_width[0]) - RANGE_NOISE
        return super().in_view(points, edge) if is_toward.any() else is_toward

    def out_of_view(self) -> list[Hazard]:
        hidden = (
            [self._lost.hidden] if self._lost.hidden and not self._is_scanned(self.before) else []
        )
        has_left = self._has_turned_away() and not self._is_scanned(self.confirmed)
        return hidden + super().out_of_view() if has_left else hidden

    def _is_scanned(self, arcs: list[Hazard]) -> bool:
        return is_scanned(points_of(arcs), self.map.table, self.seen.settings)

    def confirm(self) -> list[Hazard]:
        """An echo is kept as it was until it shows whether the cone is swinging away from it."""
        now = self.seen.pose.position
        is_near = any(abs(now - each.pose.position) <= SHIFTED for each in self.confirmed)
        if is_near and not (self._has_ended or self._has_turned_away()):
            return self.confirmed
        return self.found_twice(self._fixed)

    def _has_turned_away(self) -> bool:
        if not self.confirmed:
            return False
        now, then = self.seen.pose, self.confirmed[0].pose
        turned, shifted = abs(now.yaw - then.yaw), abs(now.position - then.position)
        is_turning = any(abs(now.yaw - last.pose.yaw) > STILL_TURNING for last in self.before)
        is_enough = turned > TURNED or (self._has_ended and is_turning)
        return shifted < TIGHT_TURN * turned and is_enough

    def _possible(self, arc: Points) -> Mask | None:
        """The points where the echo can be, or None if all were seen free."""
        ground = self.map.ground
        heights = ((name, ground.views[name].height) for name in ground.sensors(Sense.RANGE))
        free = ground.wedges(name for name, z in heights if self.sees_like(name, Sense.RANGE, z))
        since = self.seen.pose.travelled - free.travelled
        offsets = free.offsets(arc, far=-RANGE_NOISE - self.travel_error * since)
        deepest = np.minimum.reduce(offsets, axis=1, initial=np.inf).tolist()
        for edge in EDGES:
            if max(deepest) > -edge:
                return np.array([each > -edge for each in deepest])
        votes = [row.count(True) for row in (offsets <= -EDGES[-1]).tolist()]
        # A sonar's false far echo shows a wall to be free too, but few readings agree with it.
        least = min(votes)
        possible = [each < 2 * least + FALSE_ECHOES for each in votes]
        return None if least > FALSE_ECHOES or all(possible) else np.array(possible)
