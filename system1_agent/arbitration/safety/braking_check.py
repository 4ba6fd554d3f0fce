"""Compares the braking that odometry shows with the braking that the robot file claims.

Only the middle of a sudden stop is timed, so neither late motors nor late odometry count. Sparse
readings time it only roughly, which speaks for the robot unless the stop was too long in metres.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...settings.robot import RobotSettings

LEAST_SPEED = 0.15  # m/s from which a stop is timed
SUDDEN = 0.5  # the share of the speed below which a command asks for all the braking there is
FROM, TO = 0.85, 0.25  # the shares of the speed between which it is timed
SMOOTHING = 0.15  # s; one reading of a cheap base's speed may be off by a quarter
LONGEST_GAP = 0.25  # s between readings
LATE = 0.4  # s beyond its reaction time; a robot that slows later follows other commands
TOLERANCE, SLACK = 1.2, 0.05  # a factor, and the s by which a filter may draw a stop out
OVERRUN = 0.005  # m
CAUTION = 0.9  # of what was measured
WORST = 0.2  # of the claim, so that a robot which was pushed can still drive and recover
GOOD_STOPS = 3


@dataclass
class BrakingCheck:
    measured: float = math.inf  # m/s², while that is worse than the claim
    _better: tuple[float, ...] = ()  # the stops that have been clearly better since
    _last: tuple[float, float, float] = (-math.inf, 0.0, 0.0)  # a stamp, the speed and the command
    _smooth: float = 0.0
    _top: float = math.inf  # the speed from which it may be stopping
    _driven_at: float = 0.0
    _began: float = 0.0
    _rolled: float = 0.0  # m since it was told to stop
    _gap: float = 0.0  # the longest between readings since then

    def take(self, stamp: float, speed: float, told: float, robot: RobotSettings) -> None:
        then, before, told_before = self._last
        self._last, interval = (stamp, speed, told), stamp - then
        is_next = 0 <= interval < LONGEST_GAP
        self._smooth += (speed - self._smooth) * (
            interval / (interval + SMOOTHING) if is_next else 1
        )
        if told >= SUDDEN * before or not is_next:
            is_driven = told >= SUDDEN * speed and self._smooth >= LEAST_SPEED
            self._top = min(self._smooth, speed / FROM) if is_driven else math.inf
            self._driven_at, self._began, self._rolled, self._gap = stamp, stamp, 0.0, 0.0
            return
        top = self._top = max(self._top, min(self._smooth, speed))
        self._gap = max(self._gap, interval)
        self._rolled += interval * (before + speed) / 2 * (told_before < SUDDEN * top)

        def crossing(share: float) -> float:
            return then + interval * (before - share * top) / (before - speed)

        if before >= FROM * top > speed:
            self._began = crossing(FROM)
        if before >= TO * top > speed:
            took = crossing(TO) - self._began
            waited = self._began - self._driven_at - took * (1 - FROM) / (FROM - TO)
            if waited < robot.reaction_time + LATE:
                self._judge(top, speed, max(took, 1e-3), robot)
            self._top = math.inf

    def _judge(self, top: float, speed: float, took: float, robot: RobotSettings) -> None:
        claim, lost = min(robot.braking, self.measured), (FROM - TO) * top
        allowed = top * robot.reaction_time + (top**2 - speed**2) / (2 * claim)
        slack = SLACK + self._gap * (self._rolled < allowed + OVERRUN)
        got = CAUTION * lost / took
        if took > lost / claim * TOLERANCE + slack:
            self.measured, self._better = max(got, WORST * robot.braking), ()
        elif took < lost / claim / TOLERANCE and claim < robot.braking:
            self._better += (got,)
            if len(self._better) == GOOD_STOPS:
                least, self._better = min(self._better), ()
                self.measured = least if least * TOLERANCE < CAUTION * robot.braking else math.inf
        else:
            self._better = ()
