"""Each simulated sensor: its SDF, and how Gazebo's perfect message becomes a driver's reading."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import cv2
import numpy as np

from ...perception.ranger.settings import RangeSettings, looks_down
from ...vocabulary import ImageReading, ImuReading, Mount, RangeReading, Reading, ScanReading
from ..gazebo import gz, stamp_of
from ..scene import RANGED, ROUGH, SEEN
from . import sonar
from .body import sensor_sdf
from .hardware import Hardware, Timing
from .lens import SimulatedLens

CLIFF_BEAM = 0.02
SENT_AS = {"zero": 0.0, "nan": math.nan, "inf": math.inf, "minus_inf": -math.inf}
FALSE_BEAMS = (0.2, 1.0)  # m
MOVING = 0.02  # m/s
UNITS = {"m/s2": 1.0, "g": 9.80665, "rad/s": 1.0, "deg/s": math.pi / 180}


class SimulatedSensor(ABC):
    kind: ClassVar[str]
    message: ClassVar[Any]

    def __init__(
        self, name: str, settings: Any, hardware: Hardware, random: np.random.Generator
    ) -> None:
        self.name = name
        self.topic = f"sensor_{name}"
        self._settings = settings
        self._hardware = hardware
        self._random = random

    @property
    @abstractmethod
    def timing(self) -> Timing: ...

    @abstractmethod
    def read(self, message: Any, stamp: float, speed: float) -> Reading: ...

    def sdf(self) -> str:
        mount = self._settings.mount or Mount()
        return sensor_sdf(self.topic, self.kind, mount, self.timing.period, self._details())

    def _details(self) -> str:
        return ""


class _Ranger(SimulatedSensor):
    kind, message = "gpu_lidar", gz("msgs.laserscan_pb2").LaserScan

    @staticmethod
    def _fan(rays: int, width: float, max_range: float, mask: int = RANGED) -> str:
        return (
            f"<lidar><scan><horizontal><samples>{rays}</samples><min_angle>{-width / 2}</min_angle>"
            f"<max_angle>{width / 2}</max_angle></horizontal></scan>"
            f"<range><min>0.005</min><max>{max_range}</max></range>"
            f"<visibility_mask>{mask}</visibility_mask></lidar>"
        )

    @staticmethod
    def _ranges(message: Any) -> np.ndarray:
        return np.array(message.ranges).clip(0.005)  # -inf means too near


class SimulatedSonar(_Ranger):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        own, stated = self._hardware.sonar, self._settings
        self._own = replace(
            own,
            field_of_view=stated.field_of_view or own.field_of_view,
            max_range=stated.max_range or own.max_range,
        )
        self._flaws = sonar.Flaws(self._own, self._random)

    @property
    def timing(self) -> Timing:
        return self._hardware.sonar

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        own = self._own
        rough = np.array(message.intensities) > ROUGH / 2
        heard = self._flaws.spoil(sonar.nearest_echo(self._ranges(message), rough, own))
        if own.motor_noise and speed > MOVING and self._random.random() < own.motor_noise:
            heard = float(self._random.uniform(sonar.MIN_RANGE, own.max_range))
        if heard == math.inf and self._settings.zero_means_clear:
            heard = 0.0
        return RangeReading(
            self.name, stamp, heard, sonar.MIN_RANGE, own.max_range, own.field_of_view
        )

    def _details(self) -> str:
        own = self._own
        return self._fan(sonar.RAYS, own.field_of_view, own.max_range)


class SimulatedCliffSensor(_Ranger):
    _first: float | None = None  # stamp
    _seen = math.inf

    @property
    def timing(self) -> Timing:
        return self._hardware.cliff

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        own = self._hardware.cliff
        seen = float(self._ranges(message)[1] + self._random.normal(0, own.noise))
        captured = stamp_of(message)
        self._first = captured if self._first is None else self._first
        if own.freezes_after is None or captured - self._first <= own.freezes_after:
            self._seen = max(seen, sonar.MIN_RANGE) if seen <= own.max_range else math.inf
        return RangeReading(
            self.name, stamp, self._seen, sonar.MIN_RANGE, own.max_range, CLIFF_BEAM
        )

    def _details(self) -> str:
        return self._fan(3, CLIFF_BEAM, self._hardware.cliff.max_range)


class SimulatedLidar(_Ranger):
    """It works by light, so it finds what a camera sees: soft things, and no glass."""

    @property
    def timing(self) -> Timing:
        return self._hardware.lidar

    @property
    def _width(self) -> float:
        """A whole turn does not measure its first direction twice."""
        own = self._hardware.lidar
        return min(own.field_of_view, math.tau * (1 - 1 / own.beams))

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        own, width = self._hardware.lidar, self._width
        ranges = self._ranges(message) + self._random.normal(0, own.noise, own.beams)
        is_near, is_far = ranges < own.min_range, ranges > own.max_range
        ranges[is_near], ranges[is_far] = SENT_AS[own.too_near], SENT_AS[own.no_return]
        ranges[self._random.random(own.beams) < own.lost] = 0
        false = self._random.integers(own.beams, size=own.false_beams)
        ranges[false] = self._random.uniform(*FALSE_BEAMS, own.false_beams)
        return ScanReading(
            self.name,
            stamp,
            ranges.astype(np.float32).tolist(),
            -width / 2,
            width / (own.beams - 1),
            own.min_range,
            own.max_range,
        )

    def _details(self) -> str:
        own = self._hardware.lidar
        return self._fan(own.beams, self._width, own.max_range, SEEN)


class SimulatedCamera(SimulatedSensor):
    kind, message = "camera", gz("msgs.image_pb2").Image

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        own = self._hardware.camera
        self._lens = SimulatedLens(self._settings, own.width, own.height)

    @property
    def timing(self) -> Timing:
        return self._hardware.camera

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        rendered = np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
        picture = self._lens.bend(rendered)
        pixels, (height, width, _) = picture.ravel(), picture.shape
        noise = self._random.standard_normal(len(pixels), np.float32) * self._hardware.camera.noise
        picture = cv2.add(pixels, noise, dtype=cv2.CV_8U).reshape(picture.shape)
        if self._settings.is_compressed:
            jpeg = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()
            return ImageReading(self.name, stamp, jpeg, "jpeg", compressed=True)
        return ImageReading(self.name, stamp, picture.tobytes(), "rgb8", width, height, 3 * width)

    def _details(self) -> str:
        lens = self._lens
        return (
            f"<camera><horizontal_fov>{lens.field_of_view}</horizontal_fov>"
            f"<image><width>{lens.width}</width><height>{lens.height}</height></image>"
            "<clip><near>0.01</near><far>30</far></clip>"
            f"<visibility_mask>{SEEN}</visibility_mask></camera>"
        )


class SimulatedImu(SimulatedSensor):
    kind, message = "imu", gz("msgs.imu_pb2").IMU

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._bias = self._random.normal(0, self._hardware.imu.bias, 6)

    @property
    def timing(self) -> Timing:
        return self._hardware.imu

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        own = self._hardware.imu
        errors = self._bias + self._random.normal(0, own.noise + own.vibration * speed, 6)
        force = _plus(message.linear_acceleration, errors[:3], self._settings.acceleration_unit)
        turning = _plus(
            message.angular_velocity, errors[3:] * own.gyro_share, self._settings.rate_unit
        )
        return ImuReading(self.name, stamp, force, turning)


def simulated_ranger(
    name: str, settings: RangeSettings, hardware: Hardware, random: np.random.Generator
) -> SimulatedSensor:
    kind = SimulatedCliffSensor if looks_down(settings.mount) else SimulatedSonar
    return kind(name, settings, hardware, random)


def _plus(vector: Any, errors: np.ndarray, unit: str) -> tuple[float, float, float]:
    (x, y, z), size = errors.tolist(), UNITS[unit]
    return (vector.x + x) / size, (vector.y + y) / size, (vector.z + z) / size
