"""Steers a commanded robot round what is in its way, and back to the driver's heading.

It turns to the nearest heading that the evidence leaves free, drives on a little, and only then
looks back toward the driver's. What it has not yet seen counts as free, so in a corner or a dead
end it keeps turning, finding and remembering walls, until it faces the way out.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ...vocabulary import Finding, Sense, Velocity
from ..world.evidence import Evidence
from ..world.geometry import Floats, Points, joined
from .skills import ALIGNED, LEAST_BACK_UP, turn_rate

LOOK = 0.25  # m beyond the stopping distance at which steering begins
PIVOT = 0.12  # m of room below which it turns on the spot
PASS = 0.35  # m to drive on before turning back
GIVE_UP_ANGLE, GIVE_UP_DISTANCE = 2.0, 2.0
DRIVER_TURNS = 0.15  # rad/s from which the driver is choosing the heading
HEADINGS = np.radians(np.arange(-16, 17) * 7.5)
CHANGE_OF_SIDE = 0.3  # rad that the other side must save, or it would dither
TURN_COST = 0.15  # m of room that a radian of turning must gain
SLIGHT, SHARP = 0.3, 1.0
CLOSER_LOOK = 0.3  # m of room beyond which an echo is too wide to justify a sharp turn
TURN_BACK = 0.6  # rad: the most that it turns back, once it has taken a side
SIDE_HEADINGS = np.radians([15.0, 30.0, 45.0, 60.0, 75.0, 90.0])
SIDE_SIGHT, ALIKE = 1.0, 0.1
BESIDE = 5.0


def freer_side(evidence: Evidence) -> int:
    """1 for left, also when the two are alike, and -1 for right."""
    ahead, beside = _lanes(evidence, np.append(SIDE_HEADINGS, -SIDE_HEADINGS))
    # What lies beside a lane counts less and less, so that a centimetre of noise decides nothing.
    free = (ahead + BESIDE * np.maximum(beside, 0.0)).min(axis=1, initial=SIDE_SIGHT)
    left, right = free.reshape(2, -1).mean(axis=1)
    return -1 if right > left + ALIKE else 1


@dataclass
class Steering:
    side: int = 0  # 0 while the driver's command passes as it is
    _course: float = 0.0
    _blocked_at: float = 0.0
    _backs_until: float = -math.inf  # distance travelled

    def steer(self, command: Velocity, evidence: Evidence) -> Velocity:
        if command.x <= 0 or abs(command.y) > command.x:
            self.side = 0
            return command
        envelope, pose = evidence.envelope, evidence.tracker.pose
        speed = min(command.x, envelope.robot.max_speed)
        look = envelope.stopping_distance(speed) + LOOK
        swing = envelope.footprint.reach - envelope.footprint.extent(0)  # which its corners need
        room = _room(evidence, Velocity(speed) if self.side else command, look + swing) - swing
        if room < look:
            if not self.side:
                self._course = pose.yaw
            self._blocked_at = pose.travelled
            return self._avoid(evidence, speed, room, look)
        if not self.side:
            return command
        passed, error = pose.travelled - self._blocked_at, self._course - pose.yaw
        if abs(error) > GIVE_UP_ANGLE:
            self._course, error = pose.yaw, 0.0
        if passed < PASS:
            return Velocity(speed)
        if abs(error) < ALIGNED or abs(command.turn) > DRIVER_TURNS or passed > GIVE_UP_DISTANCE:
            self.side = 0
            return command
        back = Velocity(speed, 0.0, max(-0.6, min(0.6, 3 * error)))
        return back if _room(evidence, back, look) >= look else Velocity(speed)

    def _avoid(self, evidence: Evidence, speed: float, room: float, look: float) -> Velocity:
        envelope, tracker = evidence.envelope, evidence.tracker
        heading = self._best_heading(evidence, look) or (self.side or 1) * ALIGNED * (room < PIVOT)
        if abs(heading) >= SHARP and room > CLOSER_LOOK and abs(tracker.velocity.turn) < SLIGHT:
            return Velocity(speed)
        turn = Velocity(turn=turn_rate(heading, envelope))
        if _room(evidence, turn, PIVOT) < envelope.stopping_distance(envelope.least_speed) + 0.05:
            self._backs_until = tracker.pose.travelled + LEAST_BACK_UP / 2
        is_backing = tracker.pose.travelled < self._backs_until
        # With less ground behind it, the rules would hold it there for good.
        if is_backing and evidence.crossed_behind() >= LEAST_BACK_UP:
            # Its corners have no room to swing.
            return Velocity(-min(speed, envelope.robot.slow_speed))
        # The closer it is and the further it must turn, the tighter the turn.
        forward = speed * min((room - PIVOT) / LOOK, 1.0) * (1 - abs(heading))
        if abs(heading) < SLIGHT and room >= PIVOT:
            forward = max(forward, min(envelope.least_speed, speed))
        elif room < PIVOT or forward < envelope.least_speed:
            return turn
        return Velocity(forward, 0.0, max(-abs(turn.turn), min(abs(turn.turn), 2.5 * heading)))

    def _best_heading(self, evidence: Evidence, look: float) -> float:
        """The one with most room for least turning."""
        envelope = evidence.envelope
        ahead, beside = _lanes(evidence, HEADINGS)
        body = envelope.robot.margin + envelope.footprint.reach
        rooms = np.where(beside < 0.01, ahead - body, np.inf).min(axis=1, initial=look + 0.05)
        side = self.side or freer_side(evidence)
        turns_back = HEADINGS * side < 0
        worth = rooms - TURN_COST * (np.abs(HEADINGS) + CHANGE_OF_SIDE * turns_back)
        worth[rooms < PIVOT + 0.08] = -np.inf
        if self.side:
            worth[turns_back & (np.abs(HEADINGS) > TURN_BACK)] = -np.inf
        heading = float(HEADINGS[worth.argmax()]) if np.isfinite(worth).any() else float(side)
        self.side = self.side or int(np.sign(heading))
        return heading


def _sure_points(evidence: Evidence) -> Points:
    sure = evidence.settings.confidence.sure
    points = joined([h.points for h in evidence.hazard_map.hazards if h.confidence >= sure])
    return evidence.tracker.pose.to_robot(points)


def _room(evidence: Evidence, velocity: Velocity, look: float) -> float:
    for _, judgment in evidence.valid(Sense.FLOOR) if velocity.x else ():
        if any(s.finding is Finding.DROP and math.cos(s.bearing) > 0 for s in judgment.sectors):
            return 0.0
    return float(evidence.envelope.room(_sure_points(evidence), velocity, look).min(initial=np.inf))


def _lanes(evidence: Evidence, headings: Floats) -> tuple[Floats, Floats]:
    """For each heading (rows), how far ahead each hazard lies, and how far outside the lane."""
    along = _sure_points(evidence) * np.exp(-1j * headings)[:, None]
    half_width = evidence.envelope.footprint.half_width + evidence.envelope.side_margin
    return np.where(along.real > 0, along.real, np.inf), np.abs(along.imag) - half_width
