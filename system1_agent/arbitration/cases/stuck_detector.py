"""Notices that the robot is getting nowhere: held, stalled, or going in circles."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ...vocabulary import Action, Decision, Motion, Sense
from ..world.evidence import Evidence
from ..world.geometry import FixedPose

STALLED_SHARE = 0.2
CIRCLE_RADIUS, CIRCLE_ANGLE = 0.6, 1.1 * math.tau


@dataclass
class StuckDetector:
    _since: float = math.inf
    _centre: FixedPose = field(default_factory=FixedPose)
    _yaw: float = 0.0
    _turned: float = 0.0

    def trouble(self, decision: Decision, is_held: bool, evidence: Evidence) -> str:
        """What is wrong, once it has lasted; empty while the robot gets on."""
        pose = evidence.tracker.pose
        if abs(pose.position - self._centre.position) > CIRCLE_RADIUS or not decision.manoeuvre:
            self._centre, self._turned = pose, 0.0
        self._turned += abs(pose.yaw - self._yaw)
        self._yaw = pose.yaw
        cause = f"held by {decision.reason}" if is_held else _stall(decision, evidence)
        self._since = min(self._since, decision.time) if cause else math.inf
        if decision.time - self._since >= evidence.settings.stuck.time:
            return f"stuck: {cause}"
        return "stuck: going in circles" if self._turned > CIRCLE_ANGLE else ""

    def try_again(self) -> None:
        self._since, self._turned = math.inf, 0.0


def _stall(decision: Decision, evidence: Evidence) -> str:
    pace = evidence.envelope.footprint.pace
    sent = pace(decision.sent)
    if decision.action is Action.STOP or sent < 1.5 * evidence.envelope.least_speed:
        return ""
    reported = evidence.tracker.reported
    if reported is not None and pace(reported) < STALLED_SHARE * sent:
        return "the wheels do not turn as commanded"
    for sensor, judgment in evidence.valid(Sense.MOTION, Sense.TOUCH):
        if judgment.label in (Motion.STALL, Motion.SLIP):
            return f"{sensor.title}: {judgment.reason}"
    return ""
