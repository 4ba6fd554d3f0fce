"""Where the robot is and has just been: from odometry while there is any, else by dead reckoning.

Only the changes in odometry are used, so a jump, a restart or a gap in it moves no hazard.
Odometry that contradicts the commands is set aside until it agrees with them again.
"""

from __future__ import annotations

import cmath
import math
from bisect import bisect_left
from collections import deque

import numpy as np

from ...settings.robot import RobotSettings
from ...vocabulary import Odometry, Velocity, wrap
from ...vocabulary.twists import Twists
from .geometry import Place, along_arc, gaps
from .odometry_check import AT_REST, OdometryCheck

ODOMETRY_TIMEOUT = 0.5
HISTORY, HISTORY_STEP = 4.0, 0.02
JUMP = 0.1  # m or rad more than its velocity explains
MAX_SPEED = 50.0
TRAIL_STEP, TRAIL_LENGTH, TRAIL_SLACK, TRAIL_TIME = 0.02, 3.0, 0.04, 60.0
LONGEST_RETREAT = 1.0
LONGEST_STALL = 2.0  # m by dead reckoning


class PoseTracker:
    now: float
    place: Place = Place()
    velocity: Velocity = Velocity()  # measured, or else what the motors should be doing
    check: OdometryCheck
    _odometry: Odometry | None  # the newest, with the velocity that is made of it
    _twists: Twists
    _anchor: Place = Place()  # where the robot was at that odometry's pose
    _sent: deque[tuple[float, Velocity]]  # within the reaction time
    _reckoned: Velocity = Velocity()
    _late_turn: float = 0.0  # rad/s of motors that answer as late as the robot file admits
    _doubted_at: Place = Place()  # when odometry was set aside
    _doubted_since: float
    _stall: tuple[Place, Place] | None = None
    _times: list[float]
    _places: list[Place]
    _trail: deque[tuple[float, complex]]

    def __init__(self, now: float) -> None:
        self._doubted_since, self._trail = now, deque(maxlen=round(TRAIL_LENGTH / TRAIL_STEP))
        self.rewind(now)

    def rewind(self, now: float) -> None:
        self.now = now
        self.check, self._twists = OdometryCheck(), Twists()
        self._odometry, self._sent = None, deque(maxlen=500)
        self._times, self._places = [now], [self.place]
        self._trail = deque(((now, at) for _, at in self._trail), self._trail.maxlen)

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
        duration, self.now = min(now - self.now, HISTORY), now
        self._reckon(sent, duration, robot)
        if self.reported is not None:
            was_believed, ran_backwards = self.measured, self.check.ran_backwards
            self.check.compare(now, self.reported, sent, robot)
            if was_believed and not self.measured:
                self._doubted_at, self._doubted_since = self.place, now
            elif self.measured and not (was_believed or ran_backwards):
                self._take_back_stall()
        if not self.measured:
            self.velocity = self._reckoned
        speed = self.velocity.speed
        travelled = self.place.travelled + (speed * duration if speed > AT_REST else 0.0)
        self.place = Place(*self.place.after(self.velocity, duration)[:2], travelled)
        if now - self._times[-1] >= HISTORY_STEP:
            self._times.append(now)
            self._places.append(self.place)
            stale = bisect_left(self._times, now - HISTORY) - 1
            if stale > 20:
                del self._times[:stale], self._places[:stale]
        if not self._trail or abs(self.place.position - self._trail[-1][1]) >= TRAIL_STEP:
            self._trail.append((now, self.place.position))

    def take(self, odometry: Odometry) -> None:
        pose, velocity, last = odometry.pose, odometry.velocity, self._odometry
        age = self.now - odometry.stamp
        is_sane = math.isfinite(pose.x + pose.y + pose.yaw) and (
            velocity.speed + abs(velocity.turn) < MAX_SPEED
        )
        if not (is_sane and 0 <= age <= ODOMETRY_TIMEOUT) or (last and odometry.stamp < last.stamp):
            return
        velocity, was_measured = self._twists.velocity(odometry), self.measured
        self._odometry = Odometry(odometry.stamp, pose, velocity)
        if self.check.fault:
            self._anchor = self.place_at(odometry.stamp)
            return
        self.velocity = velocity
        if last and was_measured and pose == last.pose and not odometry.velocity.is_zero:
            return  # the pose is coarse or stuck, so the twist carries the robot on
        anchor = self.place_at(odometry.stamp)
        if last and was_measured:
            before = Place(complex(last.pose.x, last.pose.y), last.pose.yaw)
            moved = Place(
                self._anchor.to_fixed(before.to_robot(complex(pose.x, pose.y))),
                self._anchor.yaw + wrap(pose.yaw - last.pose.yaw),
            )
            slack = JUMP + odometry.stamp - last.stamp
            if max(abs(moved.position - anchor.position), abs(moved.yaw - anchor.yaw)) < slack:
                anchor = moved
        self._anchor = anchor
        self.place = anchor.after(velocity, age)._replace(travelled=self.place.travelled)

    def place_at(self, time: float) -> Place:
        if time >= self.now:
            return self.place
        index = bisect_left(self._times, time)
        if index == 0:
            return self._places[0]
        start, old = self._times[index - 1], self._places[index - 1]
        is_newest = index == len(self._times)
        end, new = (
            (self.now, self.place) if is_newest else (self._times[index], self._places[index])
        )
        share = (time - start) / (end - start)
        return Place(
            old.position + share * (new.position - old.position),
            old.yaw + share * (new.yaw - old.yaw),
            old.travelled + share * (new.travelled - old.travelled),
        )

    def crossed(self, way: Velocity, within: float = math.inf) -> float:
        """How far it can go that way over ground that it has crossed in the last seconds."""
        trail = np.array([at for time, at in self._trail if self.now - time < within], complex)
        steps = np.arange(0.0, LONGEST_RETREAT, TRAIL_STEP)
        path = along_arc(steps, way.turn / way.speed) * cmath.rect(1, way.direction)
        off_trail = np.append(gaps(self.place.to_fixed(path), trail) > TRAIL_SLACK, True)
        return max(int(off_trail.argmax()) * TRAIL_STEP - TRAIL_STEP - TRAIL_SLACK, 0.0)

    def crossed_behind(self) -> float:
        """How far the robot may back up by itself, with nothing likely to have come there since."""
        return self.crossed(Velocity(-1.0), TRAIL_TIME)

    def forget_trail(self) -> None:
        self._trail.clear()

    def pop_stall(self) -> tuple[Place, Place] | None:
        """Where it had stalled and where it reckoned to be, once that has turned out."""
        stall, self._stall = self._stall, None
        return stall

    def _take_back_stall(self) -> None:
        """Odometry that soon shows motion again was right: the robot has not moved meanwhile."""
        then, now = self._doubted_at, self.place
        crossed = [each for each in self._trail if each[0] <= self._doubted_since]
        self._trail.clear()
        if now.travelled - then.travelled < LONGEST_STALL:
            self._stall = then, now
            self._trail.extend((time, now.to_fixed(then.to_robot(at))) for time, at in crossed)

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
