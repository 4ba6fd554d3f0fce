"""Steers a commanded robot round what is in its way, and back to the driver's heading.

Sonars see too little to plan a path by, so this commits to one side, turns until the way ahead is
free, drives on a little, and only then looks back toward the heading. In a corner or a dead end the
same turn simply goes on for longer.
"""

from __future__ import annotations

import math

import numpy as np

from ..vocabulary import Finding, Sense, Velocity
from .evidence import Evidence
from .plane import Floats, Points, joined
from .skills import ALIGNED, turn_rate

LOOK = 0.3  # m beyond the stopping distance at which steering begins
PASS = 0.35  # m to drive on before turning back
GIVE_UP_ANGLE, GIVE_UP_DISTANCE = 2.0, 2.0
DRIVER_TURNS = 0.15  # rad/s from which the driver is choosing the heading
SIDE_HEADINGS = np.radians([15.0, 30.0, 45.0, 60.0, 75.0, 90.0])
SIDE_SIGHT = 1.0
ALIKE = 0.08


def freer_side(evidence: Evidence) -> int:
    """1 for left, also when the two are alike, and -1 for right."""
    free = _free_along(evidence, np.append(SIDE_HEADINGS, -SIDE_HEADINGS))
    left, right = np.minimum(free, SIDE_SIGHT).reshape(2, -1).mean(axis=1)
    return -1 if right > left + ALIKE else 1


class Steering:
    def __init__(self) -> None:
        self.side = 0  # 0 while the driver's command passes as it is
        self._course = 0.0
        self._blocked_at = 0.0

    def steer(self, command: Velocity, evidence: Evidence) -> Velocity:
        if command.x <= 0 or abs(command.y) > command.x:
            self.side = 0
            return command
        envelope, place = evidence.envelope, evidence.odometer.place
        speed = min(command.x, envelope.robot.max_speed)
        look = envelope.stopping_distance(speed) + LOOK
        room = _room(evidence, Velocity(speed) if self.side else command, look)
        if room < look:
            if not self.side:
                self.side, self._course = self._choose_side(evidence, look), place.yaw
            self._blocked_at = place.travelled
            # The closer it is, the tighter the turn, down to one on the spot.
            forward = speed * max((room - 0.12) / look, 0.0)
            forward *= forward >= envelope.least_speed
            return Velocity(forward, 0.0, turn_rate(self.side * 0.3, envelope))
        if not self.side:
            return command
        passed, error = place.travelled - self._blocked_at, self._course - place.yaw
        if abs(error) > GIVE_UP_ANGLE:
            self._course, error = place.yaw, 0.0
        if passed < PASS:
            return Velocity(speed)
        if abs(error) < ALIGNED or abs(command.turn) > DRIVER_TURNS or passed > GIVE_UP_DISTANCE:
            self.side = 0
            return command
        back = Velocity(speed, 0.0, max(-0.6, min(0.6, 3 * error)))
        return back if _room(evidence, back, look) >= look else Velocity(speed)

    @staticmethod
    def _choose_side(evidence: Evidence, look: float) -> int:
        """The side on which the smaller turn clears it."""
        free = _free_along(evidence, np.append(SIDE_HEADINGS, -SIDE_HEADINGS)).reshape(2, -1)
        left, right = (int(np.append(side > 1.5 * look, True).argmax()) for side in free)
        return freer_side(evidence) if left == right else 1 if left < right else -1


def _sure_points(evidence: Evidence) -> Points:
    sure = evidence.settings.confidence.sure
    points = joined([h.points for h in evidence.chart.hazards if h.confidence >= sure])
    return evidence.odometer.place.to_robot(points)


def _room(evidence: Evidence, velocity: Velocity, look: float) -> float:
    for _, judgment in evidence.valid(Sense.FLOOR):
        if any(s.finding is Finding.DROP and math.cos(s.bearing) > 0 for s in judgment.sectors):
            return 0.0
    return float(evidence.envelope.room(_sure_points(evidence), velocity, look).min(initial=np.inf))


def _free_along(evidence: Evidence, headings: Floats) -> Floats:
    """How far the centre could go straight along each heading."""
    along = _sure_points(evidence) * np.exp(-1j * headings)[:, None]
    half_width = evidence.envelope.footprint.half_width + evidence.envelope.side_margin
    in_way = (along.real > 0) & (np.abs(along.imag) < half_width)
    free: Floats = np.where(in_way, along.real, np.inf).min(axis=1, initial=np.inf)
    return free
