"""Where the robot is and has just been: from odometry while there is any, else by dead reckoning.

Dead reckoning goes by the commands, and by a gyroscope if there is one.
Only the changes in odometry are used, so a jump or a restart of it moves no hazard.
Odometry that contradicts the commands is set aside until it agrees with them again.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import deque

from ...settings.robot import RobotSettings
from ...vocabulary import Odometry, Velocity, wrap
from ...vocabulary.twists import Twists, is_same, is_still
from .geometry import FixedPose
from .odometry_check import AT_REST, TURNED, OdometryCheck

ODOMETRY_TIMEOUT = 0.5
HISTORY, HISTORY_STEP = 4.0, 0.02
JUMP = 0.1  # m or rad more than its velocity explains
MAX_SPEED = 50.0
GAP_ERROR = 0.5  # the share of the motion that may be wrongly reckoned while odometry is missing
LONGEST_STALL = 2.0  # m by dead reckoning
MOST_BIAS, SETTLED = 0.35, 1.0  # rad/s that a gyroscope may show at rest, and s until it is at rest
LEARNING = 0.1  # the share of each of its readings in what is known of a gyroscope


class PoseTracker:
    now: float
    pose: FixedPose = FixedPose()
    velocity: Velocity = Velocity()  # measured, or else what the motors should be doing
    check: OdometryCheck
    # After the arbiter has stalled: all the poses that the robot may be at, until odometry tells.
    possible: list[FixedPose]
    awaits_odometry_until: float
    corrections: list[tuple[FixedPose, FixedPose]]  # the true pose, and the reckoned one
    _odometry: Odometry | None  # the newest, with the velocity that is made of it
    _twists: Twists
    _anchor: FixedPose = FixedPose()  # where the robot was at that odometry's pose
    _sent: deque[tuple[float, Velocity]]  # within the reaction time
    _reckoned: Velocity = Velocity()
    _late_turn: float = 0.0  # rad/s of motors that answer as late as the robot file admits
    _doubted_at: FixedPose = FixedPose()  # when odometry was set aside
    _moved_at: float
    _gyro: tuple[float, float]  # the time of its last reading, and the yaw then
    _gyro_bias: float = 0.0
    _gyro_agreement: float = 0.0  # below zero while it turns against the commands
    _times: list[float]
    _poses: list[FixedPose]

    def __init__(self, now: float) -> None:
        self.possible, self.corrections = [], []
        self.rewind(now)

    def rewind(self, now: float) -> None:
        self.now, self.awaits_odometry_until = now, -math.inf
        self.check, self._twists = OdometryCheck(), Twists()
        self._odometry, self._sent = None, deque(maxlen=500)
        self._times, self._poses = [now], [self.pose]
        self._moved_at, self._gyro = now - SETTLED, (-math.inf, 0.0)

    @property
    def reported(self) -> Velocity | None:
        """What the odometry says now, whether or not it is believed."""
        last = self._odometry
        return last.velocity if last and self.now - last.stamp <= ODOMETRY_TIMEOUT else None

    @property
    def measured(self) -> bool:
        return self.reported is not None and not self.check.fault

    @property
    def momentum(self) -> Velocity:
        """The motion that it still has. Dead reckoning turns at once, and motors do not."""
        moving = self.velocity
        return moving if self.measured else Velocity(moving.x, moving.y, self._late_turn)

    def advance(self, now: float, sent: Velocity, robot: RobotSettings) -> None:
        duration = min(now - self.now, HISTORY)
        way = max(sent, self.velocity, key=lambda each: (each.speed, abs(each.turn)))
        has_stalled = duration > ODOMETRY_TIMEOUT and way.speed + abs(way.turn) > AT_REST
        if has_stalled:
            # The base may have stopped at once, or gone on throughout.
            self.possible += self.pose.along(way, duration)
            self.awaits_odometry_until = now + ODOMETRY_TIMEOUT if self.measured else -math.inf
        self.now, self._moved_at = now, self._moved_at if is_still(way) else now
        self._reckon(sent, duration, robot)
        if self.reported is not None:
            was_believed, ran_backwards = self.measured, self.check.ran_backwards
            self.check.compare(now, self.reported, sent, robot)
            if was_believed and not self.measured:
                self._doubted_at = self.pose
            elif self.measured and not (was_believed or ran_backwards):
                self._take_back_stall()
        if not self.measured:
            self.velocity = self._reckoned
        speed, duration = self.velocity.speed, 0.0 if self.possible else duration
        travelled = self.pose.travelled + (speed * duration if speed > AT_REST else 0.0)
        self.pose = FixedPose(*self.pose.after(self.velocity, duration)[:2], travelled)
        if now - self._times[-1] >= HISTORY_STEP:
            self._times.append(now)
            self._poses.append(self.pose)
            stale = bisect_left(self._times, now - HISTORY) - 1
            if stale > 20:
                del self._times[:stale], self._poses[:stale]

    def take(self, odometry: Odometry) -> None:
        said, velocity, last = odometry.pose, odometry.velocity, self._odometry
        age = self.now - odometry.stamp
        is_sane = math.isfinite(said.x + said.y + said.yaw) and (
            velocity.speed + abs(velocity.turn) < MAX_SPEED
        )
        if not (is_sane and 0 <= age <= ODOMETRY_TIMEOUT) or (last and odometry.stamp < last.stamp):
            return
        velocity, was_measured = self._twists.velocity(odometry), self.measured
        self._odometry = Odometry(odometry.stamp, said, velocity)
        if self.check.fault:
            self._anchor = self.pose_at(odometry.stamp)
            return
        self.velocity = velocity
        if last and was_measured and is_same(said, last.pose) and not is_still(odometry.velocity):
            return  # the pose is coarse or stuck, so the twist carries the robot on
        anchor = self.pose_at(odometry.stamp)
        if last:
            anchor = self._follow(odometry, last, was_measured=was_measured)
        self.awaits_odometry_until = -math.inf
        self._anchor = anchor
        self.pose = anchor.after(velocity, age)._replace(travelled=self.pose.travelled)

    def take_turn_rate(self, time: float, rate: float) -> None:
        (before, yaw), reckoned = self._gyro, self.pose_at(time)
        if time - self._moved_at >= SETTLED and abs(rate) < MOST_BIAS:
            self._gyro_bias += (rate - self._gyro_bias) * LEARNING
            rate = self._gyro_bias
        rate -= self._gyro_bias
        if abs(self._late_turn) > TURNED:
            self._gyro_agreement += (rate / self._late_turn - self._gyro_agreement) * LEARNING
        if not self.measured and time - before < ODOMETRY_TIMEOUT and self._gyro_agreement > -0.1:
            self.fix(time, reckoned._replace(yaw=yaw + rate * (time - before)))
        self._gyro = time, self.pose_at(time).yaw

    def fix(self, time: float, true: FixedPose) -> None:
        """A sensor shows where the robot was at that time, and what was reckoned since follows."""
        reckoned, first = self.pose_at(time), max(bisect_left(self._times, time) - 1, 0)
        *self._poses[first:], self.pose = (
            each._replace(
                position=true.to_fixed(reckoned.to_robot(each.position)),
                yaw=each.yaw + true.yaw - reckoned.yaw,
            )
            for each in (*self._poses[first:], self.pose)
        )

    def pose_at(self, time: float) -> FixedPose:
        if time >= self.now:
            return self.pose
        index = bisect_left(self._times, time)
        if index == 0:
            return self._poses[0]
        start, old = self._times[index - 1], self._poses[index - 1]
        is_newest = index == len(self._times)
        end, new = (self.now, self.pose) if is_newest else (self._times[index], self._poses[index])
        share = (time - start) / (end - start)
        return FixedPose(
            old.position + share * (new.position - old.position),
            old.yaw + share * (new.yaw - old.yaw),
            old.travelled + share * (new.travelled - old.travelled),
        )

    def _follow(self, odometry: Odometry, last: Odometry, *, was_measured: bool) -> FixedPose:
        """Where the robot was at the odometry's stamp. A change that is a jump is not followed."""
        reckoned, anchor, said = self.pose_at(odometry.stamp), self._anchor, odometry.pose
        before = FixedPose(complex(last.pose.x, last.pose.y), last.pose.yaw)
        position = anchor.to_fixed(before.to_robot(complex(said.x, said.y)))
        turn = wrap(anchor.yaw + said.yaw - last.pose.yaw - reckoned.yaw)
        moved = FixedPose(position, reckoned.yaw + turn, reckoned.travelled)
        error = max(abs(position - reckoned.position), abs(turn))
        if was_measured:
            return moved if error < JUMP + odometry.stamp - last.stamp else reckoned
        if is_same(said, last.pose):
            return reckoned
        if self.possible:
            way = abs(self.possible[-1].position - self.possible[0].position)
            if min(abs(position - at.position) for at in self.possible) < JUMP + GAP_ERROR * way:
                self.possible = []
                self._times = [odometry.stamp - ODOMETRY_TIMEOUT]
                self._poses = [moved.after(odometry.velocity, -ODOMETRY_TIMEOUT)]
                return moved
        elif error < JUMP + GAP_ERROR * reckoned.moved_from(anchor):
            # What was seen during the gap lies right as it is, so it is the rest that moves.
            self.corrections.append((moved._replace(travelled=anchor.travelled), reckoned))
        return reckoned

    def _take_back_stall(self) -> None:
        """Odometry that soon shows motion again was right: the robot has not moved meanwhile."""
        then, now = self._doubted_at, self.pose
        is_brief = now.travelled - then.travelled < LONGEST_STALL
        self.corrections.append((then if is_brief else now._replace(travelled=-math.inf), now))

    def _reckon(self, sent: Velocity, duration: float, robot: RobotSettings) -> None:
        self._sent.append((self.now, sent))
        while self._sent[0][0] < self.now - robot.reaction_time:
            self._sent.popleft()
        late = self._sent[0][1]
        goal = Velocity(late.x, late.y, sent.turn) if late.speed > sent.speed else sent
        if self.measured and self.velocity.speed > AT_REST and not self.check.is_at_odds:
            self._reckoned = self.velocity
        self._reckoned = _followed(self._reckoned, goal, duration, robot)
        most = robot.braking / robot.half_width * duration
        self._late_turn += max(-most, min(most, late.turn - self._late_turn))


def _followed(moving: Velocity, sent: Velocity, duration: float, robot: RobotSettings) -> Velocity:
    """Assumes the worst of the motors: they start at once, and brake late and no harder than
    promised."""
    if sent.speed < robot.min_speed * 0.999:
        sent = Velocity(turn=sent.turn)
    change = complex(sent.x - moving.x, sent.y - moving.y)
    most = robot.braking * duration
    if abs(change) <= most or sent.x * change.real + sent.y * change.imag > 0:
        return sent
    change *= most / abs(change)
    return Velocity(moving.x + change.real, moving.y + change.imag, sent.turn)
