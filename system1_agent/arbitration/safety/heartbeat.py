"""Notices that the emergency stop's publisher has died.

`estop.heartbeat` gives the timeout. Without it, a publisher that keeps repeating itself is taken to
be a heartbeat, and one that speaks only when its button changes is not.
"""

from __future__ import annotations

from dataclasses import dataclass

# It is steady after this many repeats, over this many seconds, with no pause longer than this.
REPEATS, STEADY_TIME, LONGEST_PAUSE = 5, 1.0, 2.5
MISSED_BEATS, LEAST_TIMEOUT = 3, 1.0
COPY = 0.01  # s within which a repeat is the same message, heard by a second subscription
STALL = 0.3  # s between two decisions from which the arbiter itself was not listening


@dataclass
class Heartbeat:
    last: float | None = None
    _learnt: float = 0.0  # the timeout of a steady beat
    _since: float = 0.0
    _repeats: int = 0
    _now: float = 0.0
    _stalled: float = 0.0

    def beat(self, now: float, *, is_repeat: bool) -> None:
        if is_repeat and self.last is not None and now - self.last <= LONGEST_PAUSE:
            if now - self.last < COPY:
                return
            self._repeats += 1
        else:
            self._since, self._repeats = now, 0
        if self._repeats >= REPEATS and now - self._since >= STEADY_TIME:
            self._learnt = max(MISSED_BEATS * (now - self._since) / self._repeats, LEAST_TIMEOUT)
        self.last, self._now, self._stalled = now, now, 0.0

    def advance(self, now: float) -> None:
        # The beats of that time are still in the queue.
        if now - self._now > STALL and not self._stalled:
            self._stalled = now - self._now
        self._now = now

    def is_dead(self, now: float, timeout: float) -> bool:
        """`timeout` is the robot file's, or zero."""
        limit = timeout or (self._learnt and self._learnt + self._stalled)
        return bool(limit) and self.last is not None and now - self.last > limit

    def rewind(self, now: float) -> None:
        self._since, self._repeats, self._now = now, 0, now
        if self.last is not None:
            self.last = now

    def forget_beat(self) -> None:
        """The operator accepts that a publisher which nobody configured is gone."""
        self._learnt = 0.0
