"""What is kept of the drive, whether it is heard live or in a bag."""

from __future__ import annotations

import math
from dataclasses import astuple
from typing import Any

import numpy as np

from ...perception.lens import Lens
from ...perception.sensor_type import type_of
from ...perception.stamps import Stamps
from ...ros_data import conversion
from ...ros_data.mounts import StaticTree
from ...settings import Settings
from ...vocabulary import CloudReading, ImageReading, InputError, Mount, ScanReading, seconds
from .fitting import Array

MOST_POINTS = 1500  # that are kept of a scan, a depth image or a cloud
FRAME_PERIOD = 0.06  # s, at the least, between those that are kept
OLDEST = 2.0  # s; stamps that are always older come from another clock


class Stream:
    """One topic's readings, in order."""

    def __init__(self) -> None:
        self.items: list[Any] = []
        self.arrivals: list[float] = []
        self.stamps: list[float] = []
        self.frame, self.fault = "", ""
        self.lens: Lens | None = None
        self.sweep = 0.0  # s that a reading takes
        self.check = Stamps(0.0)  # its warning says that the agent cannot use these stamps

    def add(self, time: float, stamp: float, item: Any) -> None:
        self.check.captured(time, stamp)
        if not self.items or (time >= self.arrivals[-1] and (stamp or time) > self.stamps[-1]):
            self.items.append(item)
            self.arrivals.append(time)
            self.stamps.append(stamp or time)

    @property
    def age(self) -> float:
        """Of a usual reading on its arrival, as far as the stamps tell."""
        return float(np.median(self.arrivals - self.times))

    @property
    def times(self) -> Array:
        """By the listener's clock. Even another clock's stamps are steadier than arrivals."""
        age = float(np.percentile(np.subtract(self.arrivals, self.stamps), 2))
        shift = min(age, self.sweep / 2) if age < OLDEST else age  # a sweep counts by its middle
        return np.array([stamp + shift for stamp in self.stamps])


class Drive:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.tree = settings, StaticTree()
        self.commands: list[tuple[float, float, float, float]] = []  # time, x, y and turn
        self.odometry = Stream()
        self.sensors = {name: Stream() for name in settings.sensors}

    def take_command(self, time: float, message: Any) -> None:
        wanted = conversion.command_from_message(message, self.settings.robot.wheelbase)
        if wanted.is_finite and not (self.commands and time < self.commands[-1][0]):
            self.commands.append((time, wanted.x, wanted.y, wanted.turn))

    def take_odometry(self, time: float, message: Any) -> None:
        stamp = seconds(message.header.stamp)
        odometry = conversion.odometry_from_message(message, stamp or time)
        if math.isfinite(sum(astuple(odometry.pose))) and odometry.velocity.is_finite:
            self.odometry.add(time, stamp, odometry)

    def take_lens(self, name: str, time: float, message: Any) -> None:
        self.sensors[name].lens = Lens.of_info(message)

    def take_reading(self, name: str, kind: str, time: float, message: Any) -> None:
        sensor, stream = self.settings.sensors[name], self.sensors[name]
        convert = type_of(sensor).messages.get(kind)
        if not (convert and hasattr(message, "header") and conversion.is_from(sensor, message)):
            return
        stream.frame = message.header.frame_id
        is_large = kind.endswith(("Scan", "Image", "Cloud2"))
        if is_large and stream.items and time < stream.arrivals[-1] + FRAME_PERIOD:
            return
        item: Any = convert(name, message)
        try:
            if isinstance(item, ScanReading):
                stream.sweep = min(abs(message.time_increment) * len(item.ranges), 0.25)
                item = _beams(item)
            elif is_large:
                item = self._points(name, item) if sensor.sense == "depth" else None
            stream.add(time, seconds(message.header.stamp), item)
        except InputError as error:
            stream.fault = str(error)

    def mount(self, name: str) -> Mount | None:
        """The one that the agent would use."""
        sensor, base = self.settings.sensors[name], self.settings.robot.base_frame
        return sensor.mount or type_of(sensor).mount_in(self.tree, self.sensors[name].frame, base)

    def _points(self, name: str, reading: ImageReading | CloudReading) -> Array:
        """As rows of x forward, y left and z up."""
        if isinstance(reading, ImageReading):
            from ...perception.depth.images import rays, sampled_depths  # these need OpenCV

            depths, (width, height, step) = sampled_depths(reading)
            sensor: Any = self.settings.sensors[name]
            lens = self.sensors[name].lens or Lens.of_angle(sensor.field_of_view, width, height)
            points = rays(lens, width, height, step) * depths.ravel()
        elif isinstance(reading.points, InputError):
            raise reading.points
        else:
            x, y, z = reading.points.T
            points = np.array([z, -x, -y] if reading.is_optical else [x, y, z])
        points = points[:, :: math.ceil(points.shape[1] / MOST_POINTS) | 1].astype(np.float32)
        return np.asarray(points[:, np.isfinite(points).all(axis=0) & points.any(axis=0)])


def _beams(scan: ScanReading) -> Array:
    """The returns, as complex numbers."""
    ranges = np.asarray(scan.ranges, float)
    angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
    is_return = (ranges > max(scan.range_min, 0.01)) & (ranges < (scan.range_max or math.inf))
    is_return &= np.isfinite(angles)
    points = ranges[is_return] * np.exp(1j * angles[is_return])
    return np.asarray(points[:: len(points) // MOST_POINTS + 1])
