"""Our own version of the `approach` rule of Nav2's collision monitor, which is its best."""

from __future__ import annotations

import math
from collections import deque
from typing import Any

import numpy as np

from system1_agent.arbitration.safety.footprint import Footprint
from system1_agent.arbitration.world.geometry import FixedPose, joined
from system1_agent.perception.depth.images import rays, sampled_depths
from system1_agent.perception.lens import Lens
from system1_agent.settings import Settings
from system1_agent.sim.robot.body import height_of
from system1_agent.vocabulary import (
    ImageReading,
    Odometry,
    RangeReading,
    Reading,
    ScanReading,
    Velocity,
)
from system1_agent.vocabulary.rotations import rotation

from .rivals import NoGuard

# Those of Nav2's bringup.
TIME_BEFORE_COLLISION, TIME_STEP, MIN_POINTS = 1.2, 0.1, 6
MIN_HEIGHT = 0.05  # m, which is the monitor's default for a cloud
ARC_STEP = math.radians(1)
POSES_KEPT = 50


class Approach(NoGuard):
    """Scales the command so that the footprint is always 1.2 s from the points that it would meet.

    The monitor stops for nothing short of contact, so the footprint is padded by `side_margin`.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._body = Footprint(settings.robot)
        self._points: dict[str, Any] = {}  # in the odometry's frame
        self._poses = deque([(0.0, FixedPose())], maxlen=POSES_KEPT)

    def read(self, time: float, reading: Reading | Odometry) -> None:
        if isinstance(reading, Odometry):
            pose = FixedPose(complex(reading.pose.x, reading.pose.y), reading.pose.yaw)
            self._poses.append((reading.stamp, pose))
            return
        sensor: Any = self._settings.sensors[reading.sensor]
        mount, origin = sensor.mount, complex(sensor.mount.x, sensor.mount.y)
        if isinstance(reading, ImageReading):
            depths, (width, height, step) = sampled_depths(reading)
            directions = rays(
                Lens.of_angle(sensor.field_of_view, width, height), width, height, step
            )
            x, y, z = rotation(mount.roll, mount.pitch, mount.yaw) @ (directions * depths.ravel())
            top = height_of(self._settings.robot)
            points = (x + 1j * y)[(z + mount.z > MIN_HEIGHT) & (z + mount.z < top)]
        elif isinstance(reading, ScanReading):
            ranges = np.array(reading.ranges)
            angles = (
                mount.yaw + reading.angle_min + reading.angle_increment * np.arange(len(ranges))
            )
            is_return = (ranges >= reading.range_min) & (ranges <= reading.range_max)
            points = ranges[is_return] * np.exp(1j * angles[is_return])
        else:
            assert isinstance(reading, RangeReading)
            half, is_echo = (
                reading.field_of_view / 2,
                reading.min_range <= reading.range <= reading.max_range,
            )
            angles = mount.yaw + np.append(np.arange(-half, half, ARC_STEP), half)
            points = reading.range * np.exp(1j * angles) if is_echo else angles[:0]
        # As the monitor's base_shift_correction does, allow for the motion since the reading.
        stamp = reading.stamp or self._poses[-1][0]
        _, then = min(reversed(self._poses), key=lambda each: abs(each[0] - stamp))
        self._points[reading.sensor] = then.to_fixed((points + origin)[np.abs(points) < 2])

    def _guarded(self, time: float, wanted: Velocity) -> Velocity:
        points, (_, place) = joined(list(self._points.values())), self._poses[-1]
        # The monitor goes straight in each step, and turns at its end.
        stride = FixedPose(complex(wanted.x, wanted.y) * TIME_STEP, wanted.turn * TIME_STEP)
        for step in range(round(TIME_BEFORE_COLLISION / TIME_STEP) + 1):
            inside = self._body.clearance(place.to_robot(points)) < self._settings.robot.side_margin
            if inside.sum() >= MIN_POINTS:
                return wanted.scaled(max(step - 1, 0) * TIME_STEP / TIME_BEFORE_COLLISION)
            place = place.then(stride)
        return wanted
