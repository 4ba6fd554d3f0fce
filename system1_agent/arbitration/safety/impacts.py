"""Turns what bumpers and IMUs feel into impacts: each counted once, and remembered where it was."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ...vocabulary import Authority, Decision, Finding, Judgment, Motion, Sense, Velocity
from ..world.evidence import Evidence
from .interlocks import Interlocks

DROVE_WITHIN = 0.5  # s
# To an IMU, the robot's own abrupt stop or swerve can feel like a gentle knock, never a hard one.
ABRUPT_SPEED, ABRUPT_TURN, ABRUPT_TIME = 0.1, 0.4, 0.4
HARD_IMPACT = 0.95


@dataclass
class ImpactDetector:
    _touching: set[str] = field(default_factory=set)
    _sent: Velocity = field(default_factory=Velocity)
    _drove_at: float = -math.inf
    _jerked_at: float = -math.inf
    _direction: float = 0.0

    def follow(self, decision: Decision) -> None:
        sent, last = decision.sent, self._sent
        change = math.hypot(sent.x - last.x, sent.y - last.y)
        if change > ABRUPT_SPEED or abs(sent.turn - last.turn) > ABRUPT_TURN:
            self._jerked_at = decision.time
        if sent.speed:
            self._drove_at, self._direction = decision.time, sent.direction
        self._sent = sent

    def take(self, judgment: Judgment, evidence: Evidence, interlocks: Interlocks) -> None:
        sensor, now = evidence.sensors[judgment.sensor], evidence.tracker.now
        if not sensor.counts or judgment.sense not in (Sense.MOTION, Sense.TOUCH):
            return
        if judgment.label == Motion.JOLT:
            interlocks.jolted = now, sensor.name
        is_pressed = any(sector.finding is Finding.OBSTACLE for sector in judgment.sectors)
        is_sure = judgment.confidence >= evidence.settings.confidence.sure
        if not (is_sure and (is_pressed or judgment.label == Motion.IMPACT)):
            self._touching.discard(sensor.name)
            return
        is_own = now - self._jerked_at < ABRUPT_TIME and judgment.confidence < HARD_IMPACT
        is_new = sensor.name not in self._touching
        self._touching.add(sensor.name)
        if not is_new or interlocks.overridden or (is_own and not is_pressed):
            return
        interlocks.impact_sensor = sensor.name
        interlocks.impact_reason = f"{sensor.title}: {judgment.reason or judgment.label}"
        may_latch = sensor.settings.authority is Authority.STOP
        interlocks.take_impact(now, evidence.settings, may_latch=may_latch)
        # A robot that is shoved at rest has met no obstacle.
        if not is_pressed and now - self._drove_at < DROVE_WITHIN:
            pose, body = evidence.tracker.pose, evidence.envelope.footprint
            evidence.hazard_map.remember_impact(sensor.name, self._direction, pose, body)
