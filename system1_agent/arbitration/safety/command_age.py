"""Tells a command that was held up on its way from one whose sender's clock is wrong.

A wrong clock is off by the same amount in each command. Those that waited in a stalled link come
later than their sender's did before, and each by another amount.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

DRIFT = 0.002  # s a second by which two clocks may part
JITTER = 0.25  # s by which a steady delay may vary
OTHER_CLOCK = 50.0  # s that no link keeps a message
PAUSE = 10.0  # s of silence, beyond what a stall would explain, after which the sender may be new
# For how many seconds a delay must be steady to count as the clock's: in a new sender's commands,
# and in those of a sender whose clock was right a moment ago.
NEW_SENDER, SAME_SENDER = 0.5, 10.0


@dataclass
class CommandAge:
    age: float = 0.0  # s, of the last command; zero if its stamp does not tell
    _offset: float = 0.0  # the least delay lately, which is taken for the difference of the clocks
    _heard: float = -math.inf
    _stamp: float = 0.0
    _steady: tuple[float, float] | None = None  # a longer delay, and when it will be believed
    _is_known: bool = False  # a command has come in time, so there is an offset to compare with

    def take(self, now: float, stamp: float, timeout: float) -> float:
        """The command's age."""
        if not stamp or (stamp == self._stamp and self.age > OTHER_CLOCK):
            self.age = 0.0
        elif stamp != self._stamp:  # or its sender stamps once, and not each command
            self.age = self._measured(now, now - stamp, timeout)
            self._heard, self._stamp = now, stamp
        return self.age

    def _measured(self, now: float, delay: float, timeout: float) -> float:
        silence = now - self._heard
        self._offset = min(delay, self._offset + DRIFT * min(silence, SAME_SENDER))
        if (age := delay - self._offset) > timeout:
            is_on_time = abs(delay) <= timeout and silence > age + timeout  # by the robot's clock
            self._is_known &= age < OTHER_CLOCK and silence < age + PAUSE and not is_on_time
            if not self._steady or abs(delay - self._steady[0]) > JITTER:
                self._steady = delay, now + (SAME_SENDER if self._is_known else NEW_SENDER)
            if now < self._steady[1]:
                return age
            self._offset = delay
        self._steady, self._is_known = None, True
        return delay - self._offset
