"""Turns what bumpers and IMUs feel into impacts: each counted once, and remembered where it was."""

from __future__ import annotations

import math

from ..vocabulary import Authority, Decision, Finding, Judgment, Motion, Sense, Velocity
from .evidence import Evidence
from .interlocks import Interlocks

DROVE_WITHIN = 0.5  # s
# To an IMU, the robot's own abrupt stop or swerve can feel like a gentle knock, never a hard one.
ABRUPT_SPEED, ABRUPT_TURN, ABRUPT_TIME = 0.1, 0.4, 0.4
HARD_IMPACT = 0.95


class Contacts:
    def __init__(self) -> None:
        self._touching: set[str] = set()
        self._sent = Velocity()
        self._drove_at = self._jerked_at = -math.inf
        self._direction = 0.0

    def follow(self, decision: Decision) -> None:
        sent, last = decision.sent, self._sent
        change = math.hypot(sent.x - last.x, sent.y - last.y)
        if change > ABRUPT_SPEED or abs(sent.turn - last.turn) > ABRUPT_TURN:
            self._jerked_at = decision.time
        if sent.speed:
            self._drove_at, self._direction = decision.time, sent.direction
        self._sent = sent

    def take(self, judgment: Judgment, evidence: Evidence, interlocks: Interlocks) -> None:
        witness, now = evidence.witnesses[judgment.sensor], evidence.odometer.now
        if not witness.counts or judgment.sense not in (Sense.MOTION, Sense.TOUCH):
            return
        if judgment.label == Motion.JOLT:
            interlocks.jolted = now, witness.name
        is_pressed = any(sector.finding is Finding.OBSTACLE for sector in judgment.sectors)
        is_sure = judgment.confidence >= evidence.settings.confidence.sure
        if not (is_sure and (is_pressed or judgment.label == Motion.IMPACT)):
            self._touching.discard(witness.name)
            return
        is_own = now - self._jerked_at < ABRUPT_TIME and judgment.confidence < HARD_IMPACT
        is_new = witness.name not in self._touching
        self._touching.add(witness.name)
        if not is_new or interlocks.overridden or (is_own and not is_pressed):
            return
        interlocks.impact_sensor = witness.name
        interlocks.impact_reason = f"{witness.title}: {judgment.reason or judgment.label}"
        may_latch = witness.settings.authority is Authority.STOP
        interlocks.take_impact(now, evidence.settings, may_latch=may_latch)
        # A robot that is shoved at rest has met no obstacle.
        if not is_pressed and now - self._drove_at < DROVE_WITHIN:
            place, body = evidence.odometer.place, evidence.envelope.footprint
            evidence.chart.remember_impact(witness.name, self._direction, place, body)
