"""The last half metre before a dock, in which the robot creeps and keeps no margin."""

from __future__ import annotations

import math
from dataclasses import dataclass

TIMEOUT = 0.5  # s without a beat
MOST_TRAVEL = 1.0  # m; a heartbeat that goes on for longer is no docking


@dataclass
class DockingApproach:
    is_on: bool = False
    _beat: float = -math.inf
    _began: float = 0.0  # the distance travelled then

    def take(self, now: float, asserted: bool, travelled: float) -> None:
        if not 0 <= now - self._beat <= TIMEOUT:
            self._began = travelled
        self._beat = now if asserted else -math.inf

    def advance(self, now: float, travelled: float) -> None:
        self.is_on = 0 <= now - self._beat <= TIMEOUT and travelled - self._began < MOST_TRAVEL
