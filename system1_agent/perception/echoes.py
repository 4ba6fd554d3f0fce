"""How far a ranger's surprising reading is believed, going by that ranger's recent record.

A median filter would make every sensor late. Here a reading that follows from the last one is
believed at once, and so is a near one from a sensor that has been clean.
"""

import math

NOISE = 0.06
MAX_CLOSING_SPEED = 1.0
MAX_STEP = 0.35
CLEAN_AFTER = 200  # readings without a lost echo or a phantom
CONFIRMATIONS = 2
NEAR, NEAR_HOLD = 0.5, 0.4  # m, s: a near echo must stay away this long to be gone


class Echoes:
    def __init__(self) -> None:
        self.distance = math.inf  # the one believed
        self._time = -math.inf
        self._support = CONFIRMATIONS  # readings that have agreed with it
        self._since_glitch = CLEAN_AFTER
        self._surprises: list[tuple[float, float]] = []

    def lost(self) -> None:
        self._since_glitch = 0

    def believe(self, time: float, distance: float) -> bool:
        self._since_glitch += 1
        if self._time == -math.inf or _follows(self._time, self.distance, time, distance):
            if self._surprises:
                self._since_glitch = 0
            self._accept(time, distance, self._support + 1)
            return True
        nearer = distance < self.distance
        if not nearer and self._support < CONFIRMATIONS:
            self._since_glitch = 0
        if self._surprises and (self._surprises[-1][1] < self.distance) != nearer:
            self._surprises.clear()
        self._surprises.append((time, distance))
        if self._is_confirmed(time, nearer):
            self._accept(time, distance, len(self._surprises))
            return True
        return False

    def _is_confirmed(self, time: float, nearer: bool) -> bool:
        count = len(self._surprises)
        if not nearer:
            held = self.distance < NEAR and self._support >= CONFIRMATIONS
            return count >= CONFIRMATIONS and (not held or time - self._time >= NEAR_HOLD)
        if self._since_glitch >= CLEAN_AFTER or count > CONFIRMATIONS:
            return True
        return count == CONFIRMATIONS and _follows(*self._surprises[-2], *self._surprises[-1])

    def _accept(self, time: float, distance: float, support: int) -> None:
        self.distance, self._time, self._support = distance, time, support
        self._surprises.clear()


def _follows(then: float, old: float, now: float, new: float) -> bool:
    return old == new or abs(new - old) <= min(NOISE + MAX_CLOSING_SPEED * (now - then), MAX_STEP)
