"""Where the robot is and has just been: from odometry while there is any, else by dead reckoning.

Only the changes in odometry are used, so a jump, a restart or a gap in it moves no hazard.
"""

from __future__ import annotations

import cmath
import math
from bisect import bisect_left
from collections import deque

import numpy as np

from ..settings.robot import RobotSettings
from ..vocabulary import Odometry, Velocity, wrap
from .plane import Place, gaps

ODOMETRY_TIMEOUT = 0.5
HISTORY, HISTORY_STEP = 4.0, 0.02
AT_REST = 0.01  # m/s below which odometry is only jittering
JUMP = 0.1  # m or rad more than its velocity explains
MAX_SPEED = 50.0
TRAIL_STEP, TRAIL_LENGTH, TRAIL_SLACK, TRAIL_TIME = 0.02, 1.0, 0.04, 60.0


class Odometer:
    def __init__(self, now: float) -> None:
        self.now = now
        self.place = Place()
        self.velocity = Velocity()  # measured, or else what the motors should be doing
        self._odometry: Odometry | None = None
        self._anchor = Place()  # where the robot was at that odometry's stamp
        self._sent: deque[tuple[float, Velocity]] = deque(maxlen=500)  # within the reaction time
        self._times, self._places = [now], [self.place]
        self._trail: deque[tuple[float, complex]] = deque(maxlen=round(TRAIL_LENGTH / TRAIL_STEP))

    @property
    def measured(self) -> bool:
        return self._odometry is not None and self.now - self._odometry.stamp <= ODOMETRY_TIMEOUT

    def advance(self, now: float, sent: Velocity, robot: RobotSettings) -> None:
        duration, self.now = min(now - self.now, HISTORY), now
        self._sent.append((now, sent))
        while self._sent[0][0] < now - robot.reaction_time:
            self._sent.popleft()
        if not self.measured:
            late = self._sent[0][1]
            is_slowing = late.speed > sent.speed
            goal = Velocity(late.x, late.y, sent.turn) if is_slowing else sent
            self.velocity = _followed(self.velocity, goal, duration, robot)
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
        anchor = self.place_at(odometry.stamp)
        if last and self.measured:
            before = Place(complex(last.pose.x, last.pose.y), last.pose.yaw)
            moved = Place(
                self._anchor.to_fixed(before.to_robot(complex(pose.x, pose.y))),
                self._anchor.yaw + wrap(pose.yaw - last.pose.yaw),
            )
            slack = JUMP + odometry.stamp - last.stamp
            if max(abs(moved.position - anchor.position), abs(moved.yaw - anchor.yaw)) < slack:
                anchor = moved
        self._odometry, self._anchor, self.velocity = odometry, anchor, velocity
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

    def crossed_behind(self) -> float:
        """How far the robot can reverse in a straight line over ground that it has just crossed."""
        trail = np.array([at for time, at in self._trail if self.now - time < TRAIL_TIME], complex)
        steps = np.arange(0.0, TRAIL_LENGTH, TRAIL_STEP)
        behind = self.place.position - cmath.rect(1, self.place.yaw) * steps
        off_trail = np.append(gaps(behind, trail) > TRAIL_SLACK, True)
        return max(int(off_trail.argmax()) * TRAIL_STEP - TRAIL_STEP - TRAIL_SLACK, 0.0)

    def forget_trail(self) -> None:
        self._trail.clear()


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
