"""A bumper feels an obstacle on the robot's rim, and some bases feel a drop there.

If the robot has not left the spot when the feeling ends, then the thing has gone, or the drop was
a black spot on the floor.
"""

from __future__ import annotations

from ...vocabulary import Finding
from .geometry import joined
from .hazards import Hazard
from .projection import touched
from .update import Update

MOVED = 0.002  # m
TURNED = 0.3  # rad


class BumperUpdate(Update):
    def find(self) -> list[Hazard]:
        seen, found = self.seen, []
        for finding in (Finding.OBSTACLE, Finding.DROP):
            sectors = [each for each in seen.sectors if each.finding is finding]
            if felt := [touched(seen.body, each.bearing, each.width) for each in sectors]:
                points = seen.pose.to_fixed(joined(felt))
                found.append(seen.hazard(finding, seen.judgment.confidence, points))
        return found

    def clears(self, hazard: Hazard) -> bool:
        return False

    def out_of_view(self) -> list[Hazard]:
        return [hazard for hazard in self.confirmed if self._has_left(hazard)]

    def confirm(self) -> list[Hazard]:
        """A hazard lies where it was felt deepest."""
        deepest = {
            hazard.finding: hazard
            for hazard in self.confirmed
            if not self._has_left(hazard) and self._advance(hazard) < MOVED
        }
        return [deepest.get(hazard.finding, hazard) for hazard in self.found]

    def _has_left(self, hazard: Hazard) -> bool:
        return self._advance(hazard) < -MOVED or abs(self.seen.pose.yaw - hazard.pose.yaw) > TURNED

    def _advance(self, hazard: Hazard) -> float:
        """How far the robot has come toward it since it was felt."""
        toward = complex(hazard.points.mean()) - hazard.pose.position
        shift = self.seen.pose.position - hazard.pose.position
        return (shift * toward.conjugate()).real / max(abs(toward), MOVED)
