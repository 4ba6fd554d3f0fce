"""How far a ranger's surprising reading is believed, going by that ranger's recent record.

A median filter would make every sensor late. Here a reading that follows from the last one is
believed at once, and so is a near one from a sensor that has been clean.
"""

import math
from collections import deque
from itertools import combinations, pairwise

NOISE = 0.06
MAX_CLOSING_SPEED = 1.0
MAX_STEP = 0.35
ALONE = 0.1
CLEAN_AFTER = 200  # readings without a lost echo or a false echo
CONFIRMATIONS = 2
FLICKER_READINGS, FLICKER_SPEED, FLICKER_NOISE = 6, 0.6, 0.03
RECORD, LEAST_RECORD = 120, 30
NOISY_FROM, NOISY_DOWN_TO = 0.2, 0.15  # the share of false readings
# A sound sonar that faces a far wall has such a share too, but only 1.5% of its readings are false
# and near. So those are summed, less this share of all, and the sum must reach a threshold.
USUAL_NEAR, NEAR_THRESHOLD = 0.02, 5.0
NEAR, VERY_NEAR = 0.5, 0.3
# Seconds that a near echo must stay away to be gone. Silence proves less than a farther echo, and
# least after an approach, since a smooth wall turns the echo away when it is met at an angle.
HOLD_FOR_ECHO, HOLD_FOR_SILENCE, HOLD_AFTER_APPROACH = 0.4, 0.8, 2.0


class Echoes:
    def __init__(self) -> None:
        self.distance = math.inf  # the one believed
        self._farthest = 0.0  # of the readings that led up to it without a jump
        self._time = -math.inf
        self._support = CONFIRMATIONS  # readings that have agreed with it
        self._since_glitch = CLEAN_AFTER
        self._surprises: list[tuple[float, float]] = []
        self._recent: deque[tuple[float, float]] = deque(maxlen=FLICKER_READINGS)
        self._false: deque[float] = deque(maxlen=RECORD)  # infinite for a reading that was not
        self._excess = 0.0
        self.is_noisy = False

    @property
    def noise(self) -> float:
        return sum(each < math.inf for each in self._false) / max(len(self._false), LEAST_RECORD)

    @property
    def was_approached(self) -> bool:
        return self._farthest - self.distance > NOISE

    def lost(self) -> None:
        self._since_glitch = 0

    def believe(self, time: float, distance: float) -> bool:
        self._since_glitch += 1
        self._recent.append((time, distance))
        self._review()
        if self._time == -math.inf or _follows(self._time, self.distance, time, distance):
            if self._surprises:
                self._since_glitch = 0
            self._accept(time, distance, self._support + 1)
            self._farthest = max(self._farthest, distance)
            return True
        nearer = distance < self.distance
        if not nearer and self._support < CONFIRMATIONS:
            self._since_glitch = 0
        if self._surprises and (self._surprises[-1][1] < self.distance) != nearer:
            self._surprises.clear()
        self._surprises.append((time, distance))
        flickers = nearer and self._flickers(time, distance)
        if flickers or self._is_confirmed(time, nearer):
            self._accept(time, distance, CONFIRMATIONS if flickers else len(self._surprises))
            self._farthest = distance
            return True
        return False

    def _review(self) -> None:
        """A reading was false if it agrees with none of the two before it and the two after."""
        if len(self._recent) < 5:
            return
        *_, first, second, middle, fourth, fifth = self._recent
        is_alone = all(abs(middle[1] - each[1]) > ALONE for each in (first, second, fourth, fifth))
        self._false.append(middle[1] if is_alone else math.inf)
        excess = self._excess + (is_alone and middle[1] < NEAR) - USUAL_NEAR
        self._excess = min(max(excess, 0.0), 2 * NEAR_THRESHOLD)
        if self.is_noisy:
            self.is_noisy = self._excess > 0 and self.noise >= NOISY_DOWN_TO
        else:
            self.is_noisy = self._excess >= NEAR_THRESHOLD and self.noise >= NOISY_FROM

    def _is_confirmed(self, time: float, nearer: bool) -> bool:
        count = len(self._surprises)
        if not nearer:
            return count >= CONFIRMATIONS and time - self._time >= self._hold()
        if self.is_noisy:
            return count > CONFIRMATIONS and all(
                _follows(*old, *new) for old, new in pairwise(self._surprises[-3:])
            )
        if self._since_glitch >= CLEAN_AFTER or count > CONFIRMATIONS:
            return True
        return count == CONFIRMATIONS and _follows(*self._surprises[-2], *self._surprises[-1])

    def _flickers(self, time: float, distance: float) -> bool:
        """Something thin or soft answers only now and then, but its echoes lie on a line."""
        for (then, old), (since, newer) in combinations(list(self._recent)[:-1], 2):
            speed = (old - distance) / (time - then) if then < time else math.inf
            off_line = abs(newer - distance - speed * (time - since))
            if -FLICKER_NOISE < speed < FLICKER_SPEED and off_line < FLICKER_NOISE:
                return True
        return False

    def _hold(self) -> float:
        if self.distance >= NEAR or self._support < CONFIRMATIONS:
            return 0.0
        if any(distance < math.inf for _, distance in self._surprises[-CONFIRMATIONS:]):
            return HOLD_FOR_ECHO
        is_at_wall = self.distance < VERY_NEAR and self.was_approached
        return HOLD_AFTER_APPROACH if is_at_wall else HOLD_FOR_SILENCE

    def _accept(self, time: float, distance: float, support: int) -> None:
        self.distance, self._time, self._support = distance, time, support
        self._surprises.clear()


def _follows(then: float, old: float, now: float, new: float) -> bool:
    return old == new or abs(new - old) <= min(NOISE + MAX_CLOSING_SPEED * (now - then), MAX_STEP)
