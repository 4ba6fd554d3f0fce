"""The last half metre before a dock, in which the robot creeps up to it without a margin."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass

import numpy as np

from ...vocabulary import Sense
from ..world.geometry import Floats, Points
from ..world.hazards import Hazard

TIMEOUT = 0.5  # s without a beat
MOST_TRAVEL = 1.0  # m; a heartbeat that goes on for longer is no docking
LAST_GAP, BACK_OFF = 0.04, 0.1  # m; and m of travel after which it may try again
MARGINS = (0.005, 0.02)  # m, to what is in view and to what is remembered
AHEAD, DEPTH = 0.1, 0.12  # m: beside the line of travel, and by which a dock's sides may jut out


@dataclass
class DockingApproach:
    is_on: bool = False
    _beat: float = -math.inf
    _began: float = 0.0  # the distance travelled then
    _met: float = math.inf  # the distance travelled when the gap to the dock has closed

    def take(self, now: float, asserted: bool, travelled: float) -> None:
        if not 0 <= now - self._beat <= TIMEOUT:
            self._began = travelled
        self._beat = now if asserted else -math.inf

    def advance(self, now: float, travelled: float) -> None:
        self._met = math.inf if travelled > self._met + BACK_OFF else self._met
        is_beating = 0 <= now - self._beat <= TIMEOUT
        self.is_on = is_beating and travelled < min(self._began + MOST_TRAVEL, self._met)

    def near(self, gap: float, travelled: float) -> None:
        """A thing that is pushed along keeps its gap, so that is driven only once."""
        if gap < LAST_GAP and self._met == math.inf:
            self._met = travelled + gap


def dock_margins(hazards: list[Hazard], points: Points, direction: float) -> Floats:
    """Infinite but for what lies straight ahead, and is no drop, person or thing that was hit."""
    kinds = [not h.may_be_drop and (h.is_ranged or h.sense is Sense.VISION) for h in hazards]
    counts, local = [len(h.points) for h in hazards], points * cmath.rect(1, -direction)
    may_be = np.repeat(kinds, counts)
    is_ahead = may_be & (local.real > 0) & (np.abs(local.imag) < AHEAD)
    is_dock = may_be & (local.real > local.real[is_ahead].min(initial=np.inf) - DEPTH)
    return np.where(is_dock, np.repeat([MARGINS[h.remembered] for h in hazards], counts), np.inf)
