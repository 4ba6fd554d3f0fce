"""Motors that answer late, brake gently and miss their speed, and the encoders on them."""

import math
from collections import deque

import numpy as np

from ...settings.robot import RobotSettings
from ...vocabulary import Odometry, Pose, Velocity, wrap
from .body import half_track
from .hardware import Hardware


class Drivetrain:
    def __init__(self, robot: RobotSettings, hardware: Hardware, random: np.random.Generator):
        motors = hardware.motors
        self._braking = robot.braking if motors.braking is None else motors.braking
        self._delay = robot.reaction_time if motors.delay is None else motors.delay
        self._deadband = robot.min_speed if motors.deadband is None else motors.deadband
        self._timeout = motors.timeout
        self._fault = hardware.odometry_fault
        self._half_track = half_track(robot)
        gain = 1 + motors.speed_error * random.choice([-1, 1])
        self._gains = gain + np.array([-0.5, 0.5]) * motors.mismatch * random.uniform(-1, 1)
        self._counted_share = 1 + hardware.odometry_error * random.uniform(-1, 1)
        self._commands = deque([(-math.inf, Velocity())])
        self._counted = Pose()
        self.wheel_speeds = np.zeros(2)  # m/s, left and right

    def command(self, now: float, velocity: Velocity) -> None:
        self._commands.append((now, velocity))

    def advance(self, now: float, seconds: float) -> Odometry:
        """Sets the wheel speeds for these next seconds; returns the count at their end."""
        while len(self._commands) > 1 and self._commands[1][0] + self._delay <= now + 1e-6:
            self._commands.popleft()
        given, velocity = self._commands[0]
        if now > given + self._delay + self._timeout:
            velocity = Velocity()
        wanted = velocity.x + np.array([-1, 1]) * velocity.turn * self._half_track
        wanted[np.abs(wanted) < self._deadband - 1e-9] = 0
        change = wanted * self._gains - self.wheel_speeds
        most = self._braking * seconds
        self.wheel_speeds = self.wheel_speeds + change * (most / max(most, *np.abs(change)))
        return self._count(now + seconds, seconds)

    def _count(self, stamp: float, seconds: float) -> Odometry:
        left, right = (float(speed) * self._counted_share for speed in self.wheel_speeds)
        velocity = Velocity((left + right) / 2, 0.0, (right - left) / (2 * self._half_track))
        pose, turned = self._counted, velocity.turn * seconds
        self._counted = Pose(
            pose.x + velocity.x * seconds * math.cos(pose.yaw + turned / 2),
            pose.y + velocity.x * seconds * math.sin(pose.yaw + turned / 2),
            wrap(pose.yaw + turned),
        )
        return Odometry(
            stamp,
            Pose() if self._fault in ("pose", "both") else self._counted,
            Velocity() if self._fault in ("twist", "both") else velocity,
        )
