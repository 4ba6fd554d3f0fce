"""Finds out when a base's odometry cannot be true."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ...settings.robot import RobotSettings
from ...vocabulary import Velocity

AT_REST, NOT_TURNING = 0.01, 0.03  # m/s and rad/s below which odometry is only jittering
DRIVEN, TURNED = 0.045, 0.25  # m/s and rad/s from which a command surely moves the wheels
PATIENCE = 0.25  # s beyond the reaction time in which a robot sets off
DROPOUT = 0.12  # s for which odometry may show rest in the middle of a drive
REDEEMED_AFTER = 3.0  # s of agreement, for odometry that has run the wrong way
TELLING, LEVER = 0.12, 0.3  # m/s that matched scans tell apart, and m at which a turn counts
VOUCHED = 0.35  # s


@dataclass
class OdometryCheck:
    ran_backwards: bool = False
    _doubted: str = ""  # the kind of motion that it got wrong: driving or turning
    _agreed: Velocity = field(default_factory=Velocity)  # the command that it last followed
    _sent: Velocity = field(default_factory=Velocity)
    _deadline: float = math.inf
    _agrees_since: float = math.inf
    _vouched_until: float = -math.inf

    @property
    def fault(self) -> str:
        shows = "motion the other way" if self.ran_backwards else "no motion"
        return f"it shows {shows} while the robot is {self._doubted}" if self._doubted else ""

    @property
    def is_at_odds(self) -> bool:
        return self._deadline < math.inf

    def witness(self, now: float, said: Velocity, seen: Velocity) -> None:
        """A lidar has seen the motion. A base may be slow, or be held by a guard of its own."""
        is_turn = self._doubted == "turning" if self._doubted else self._sent.speed < AT_REST
        odometry, lidar, command = (
            complex(each.turn * LEVER) if is_turn else complex(each.x, each.y)
            for each in (said, seen, self._sent)
        )
        telling = max(abs(odometry), abs(odometry - command))
        self._vouched_until = -math.inf
        # Dead encoders agree with a robot that has yet to set off, while it still turns.
        misses_turn = abs(said.turn) < NOT_TURNING and abs(seen.turn) > TURNED
        if telling > TELLING and abs(odometry - lidar) < telling / 3 and not misses_turn:
            self._doubted, self.ran_backwards, self._vouched_until = "", False, now + VOUCHED

    def compare(self, now: float, said: Velocity, sent: Velocity, robot: RobotSettings) -> None:
        """Stalled wheels look like dead encoders, and it is safer to take the robot to move."""
        last, self._agreed = self._agreed, Velocity()
        before, self._sent = self._sent, sent
        if sent.speed >= max(DRIVEN, robot.min_speed):
            kind, least, along = "driving", AT_REST, _along(said, sent)
        elif abs(sent.turn) >= TURNED and sent.speed < AT_REST and not robot.min_speed:
            kind, least, along = "turning", NOT_TURNING, said.turn * math.copysign(1, sent.turn)
        else:
            self._deadline = self._agrees_since = math.inf
            return
        if along > least:
            self._agreed, self._deadline = sent, math.inf
            self._agrees_since = min(self._agrees_since, now)
            is_redeemed = now - self._agrees_since >= REDEEMED_AFTER * self.ran_backwards
            if kind == self._doubted and is_redeemed:
                self._doubted, self.ran_backwards = "", False
            return
        self._agrees_since = math.inf
        if self._deadline == math.inf or _is_reversal(before, sent):
            drove_on = kind == "driving" and _along(last, sent) > 0 and said.speed <= least
            setting_off = robot.reaction_time + PATIENCE + said.speed / robot.braking
            setting_off += abs(said.turn) * robot.half_width / robot.braking
            self._deadline = now + (DROPOUT if drove_on else setting_off)
        if now >= max(self._deadline, self._vouched_until):
            self._doubted = self._doubted or kind
            self.ran_backwards |= along < -least


def _along(moving: Velocity, way: Velocity) -> float:
    return (moving.x * way.x + moving.y * way.y) / way.speed


def _is_reversal(before: Velocity, sent: Velocity) -> bool:
    return _along(before, sent) <= 0 if sent.speed >= AT_REST else before.turn * sent.turn <= 0
