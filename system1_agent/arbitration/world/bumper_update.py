"""A bumper feels an obstacle on the robot's rim, and some bases feel a drop there.

If the robot has not left the spot when the feeling ends, then the thing has gone, or the drop was
a black spot on the floor.
"""

from __future__ import annotations

import numpy as np

from ...vocabulary import Finding
from .geometry import Mask, gaps, joined
from .hazards import Hazard
from .projection import BEYOND_RIM, touched
from .update import Update

MOVED = 0.002  # m
TURNED = 0.3  # rad
FURTHER = 0.1  # m
LINGERS = 0.5  # s
CLIFF_SPOT = 0.025  # m


class BumperUpdate(Update):
    def find(self) -> list[Hazard]:
        seen, found = self.seen, []
        for finding in (Finding.OBSTACLE, Finding.DROP):
            sectors = [each for each in seen.sectors if each.finding is finding]
            if felt := [touched(seen.body, each.bearing, each.width) for each in sectors]:
                points = seen.pose.to_fixed(joined(felt))
                found.append(seen.hazard(finding, seen.judgment.confidence, points))
        return found

    def clears(self, hazard: Hazard) -> Mask | bool:
        """A drop on which a cliff sensor now finds floor, from no further back than it was felt."""
        seen = self.seen
        is_own_drop = hazard.sensor == seen.sensor and hazard.may_be_drop
        if not is_own_drop or any(each.may_be_drop for each in self.found):
            return False
        local = seen.pose.to_robot(hazard.points)
        spots = seen.body.rim(np.array(seen.settings.sensors[seen.sensor].feels_drops))
        is_under = seen.body.clearance(local / BEYOND_RIM) < MOVED
        # A base that fell silent while it reported a cliff has left all of that arc behind.
        is_same_spot = seen.pose.moved_from(hazard.pose) < MOVED
        return is_under & (gaps(local, spots) < (FURTHER if is_same_spot else CLIFF_SPOT))

    def out_of_view(self) -> list[Hazard]:
        return [h for h in self.confirmed if self._has_left(h) and not self._was_driven_over(h)]

    def confirm(self) -> list[Hazard]:
        """A hazard lies where it was felt deepest."""
        deepest = {
            hazard.finding: hazard
            for hazard in self.confirmed
            if not self._has_left(hazard) and self._advance(hazard) < MOVED
        }
        now = self.seen.judgment.captured
        felt = {h.finding: deepest.get(h.finding, h)._replace(captured=now) for h in self.found}
        # A bumper lets go before the odometry shows that the robot is backing off.
        last = deepest.get(Finding.OBSTACLE)
        lingers = last and Finding.OBSTACLE not in felt and now - last.captured < LINGERS
        return [*felt.values(), *([last] if last and lingers else [])]

    def _was_driven_over(self, hazard: Hazard) -> bool:
        """The robot has been further that way than where it felt the drop."""
        back = self.seen.pose.position - hazard.pose.position
        further = hazard.pose.position - FURTHER * back / max(abs(back), MOVED)
        is_crossed = abs(back) > MOVED and self.map.ground.was_crossed(np.array([further]))[0]
        return hazard.may_be_drop and bool(is_crossed)

    def _has_left(self, hazard: Hazard) -> bool:
        return self._advance(hazard) < -MOVED or abs(self.seen.pose.yaw - hazard.pose.yaw) > TURNED

    def _advance(self, hazard: Hazard) -> float:
        """How far the robot has come toward it since it was felt."""
        toward = complex(hazard.points.mean()) - hazard.pose.position
        shift = self.seen.pose.position - hazard.pose.position
        return (shift * toward.conjugate()).real / max(abs(toward), MOVED)
