"""Lets a judge pass over readings while the robot rests, but never so many that it goes stale."""

from __future__ import annotations

import math

from ...vocabulary import Action, Decision, Judgment, Odometry

RESTS_AFTER = 2.0  # s
HEARD_WITHIN = 0.5  # s; an arbiter that is silent for longer says nothing about the robot
STILL = 0.01  # m/s and rad/s
SHARE = 0.7  # of a judgment's validity, by which the next reading must have come


class RestingRate:
    def __init__(self) -> None:
        self._busy_at, self._heard_at = math.inf, -math.inf
        self._arrived: dict[str, float] = {}
        self._due: dict[str, float] = {}

    def follow(self, now: float, decision: Decision, odometry: Odometry | None) -> None:
        moving = odometry.velocity if odometry else decision.sent
        is_still = moving.speed < STILL and abs(moving.turn) < STILL
        is_idle = decision.action is Action.IDLE and not decision.manoeuvre
        if not (is_still and is_idle and self._busy_at <= now):
            self._busy_at = now
        self._heard_at = now

    def rests(self, now: float) -> bool:
        return now - self._busy_at > RESTS_AFTER and 0 <= now - self._heard_at < HEARD_WITHIN

    def judged(self, judgment: Judgment, latest: float = math.inf) -> None:
        """The next reading is judged by the time `latest`, even if this one is still valid."""
        self._due[judgment.sensor] = min(judgment.captured + SHARE * judgment.valid_for, latest)

    def may_skip(self, now: float, sensor: str) -> bool:
        """Call this once for each reading that arrives."""
        gap, self._arrived[sensor] = now - self._arrived.get(sensor, -math.inf), now
        return self.rests(now) and gap >= 0 and now + gap < self._due.get(sensor, -math.inf)
