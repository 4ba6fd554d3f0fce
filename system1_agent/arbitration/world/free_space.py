"""What rangers have lately shown to be free, to narrow down where on its arc an echo lies.

A side sonar's echo from a door jamb spreads across the robot's path. The front sonar looked through
the doorway a metre earlier, so that part of the arc can go.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from .geometry import Floats, Mask, Place, Points
from .hazards import Wedges

CAPACITY = 160
SPACING = 0.04  # m or rad of motion between the wedges that are kept of one sensor
LASTS = 1.6  # m of travel
NOISE = 0.04  # m short of an echo that are not trusted to be free
FALSE_ECHOES = 3
EDGES = (0.01, 0.04)  # m inside a wedge's sides, likewise; more, before blaming anything that moved


@dataclass
class FreeSpace:
    _wedges: Wedges = field(default_factory=lambda: Wedges(np.zeros((5, CAPACITY), complex)))
    _travelled: Floats = field(default_factory=lambda: np.full(CAPACITY, -np.inf))
    _newest: dict[str, tuple[int, Place]] = field(default_factory=dict)
    _next: int = 0

    def add(self, sensor: str, wedge: Wedges, place: Place) -> None:
        """A sensor's newer wedge replaces its last, until the robot has moved on."""
        slot, then = self._newest.get(sensor, (-1, place))
        if (
            slot < 0
            or max(abs(place.position - then.position), abs(place.yaw - then.yaw)) > SPACING
        ):
            slot, self._next = self._next, (self._next + 1) % CAPACITY
            self._newest = {name: at for name, at in self._newest.items() if at[0] != slot}
            self._newest[sensor] = slot, place
        self._wedges.columns[:, slot] = wedge.columns[:, 0]
        self._travelled[slot] = place.travelled

    def possible(self, arc: Points, place: Place, error: float) -> Mask | None:
        """The points where the echo can be, or None if all were seen free: then something moved.

        `error` is the share by which the robot may have come further than it reckons.
        """
        is_fresh = self._travelled > place.travelled - LASTS
        untrusted = NOISE + error * (place.travelled - self._travelled[is_fresh])
        offsets = Wedges(self._wedges.columns.compress(is_fresh, axis=1)).offsets(
            arc, far=-untrusted
        )
        deepest = np.minimum.reduce(offsets, axis=1, initial=np.inf).tolist()
        for edge in EDGES:
            if max(deepest) > -edge:
                return np.array([each > -edge for each in deepest])
        votes = [row.count(True) for row in (offsets <= -EDGES[-1]).tolist()]
        # A sonar's false far echo shows a wall to be free too, but few readings agree with it.
        least = min(votes)
        possible = [each < 2 * least + FALSE_ECHOES for each in votes]
        return None if least > FALSE_ECHOES or all(possible) else np.array(possible)
