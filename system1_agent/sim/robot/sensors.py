"""Each simulated sensor: its SDF, and how Gazebo's perfect message becomes a driver's reading."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import cv2
import numpy as np
from gz.msgs.image_pb2 import Image
from gz.msgs.imu_pb2 import IMU
from gz.msgs.laserscan_pb2 import LaserScan

from ...settings.camera import CameraSettings
from ...settings.imu import ImuSettings
from ...settings.rangers import RangeSettings, looks_down
from ...settings.sensor import SensorSettings
from ...vocabulary import ImageReading, ImuReading, InputError, Mount, RangeReading, Reading
from ..scene import RANGED, ROUGH, SEEN
from . import sonar
from .body import sensor_sdf
from .hardware import Hardware, Timing

CLIFF_BEAM = 0.02


class Sensor(ABC):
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


class _Ranger(Sensor):
    kind, message = "gpu_lidar", LaserScan

    @staticmethod
    def _fan(rays: int, width: float, max_range: float) -> str:
        return (
            f"<lidar><scan><horizontal><samples>{rays}</samples><min_angle>{-width / 2}</min_angle>"
            f"<max_angle>{width / 2}</max_angle></horizontal></scan>"
            f"<range><min>0.005</min><max>{max_range}</max></range>"
            f"<visibility_mask>{RANGED}</visibility_mask></lidar>"
        )

    @staticmethod
    def _ranges(message: Any) -> np.ndarray:
        return np.array(message.ranges).clip(0.005)  # -inf means too near


class Sonar(_Ranger):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._flaws = sonar.Flaws(self._hardware.sonar, self._random)

    @property
    def timing(self) -> Timing:
        return self._hardware.sonar

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        own = self._hardware.sonar
        rough = np.array(message.intensities) > ROUGH / 2
        heard = self._flaws.spoil(sonar.nearest_echo(self._ranges(message), rough, own))
        return RangeReading(
            self.name, stamp, heard, sonar.MIN_RANGE, own.max_range, own.field_of_view
        )

    def _details(self) -> str:
        own = self._hardware.sonar
        return self._fan(sonar.RAYS, own.field_of_view, own.max_range)


class Cliff(_Ranger):
    @property
    def timing(self) -> Timing:
        return self._hardware.cliff

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        own = self._hardware.cliff
        seen = float(self._ranges(message)[1] + self._random.normal(0, own.noise))
        seen = max(seen, sonar.MIN_RANGE) if seen <= own.max_range else math.inf
        return RangeReading(self.name, stamp, seen, sonar.MIN_RANGE, own.max_range, CLIFF_BEAM)

    def _details(self) -> str:
        return self._fan(3, CLIFF_BEAM, self._hardware.cliff.max_range)


class Camera(Sensor):
    kind, message = "camera", Image

    @property
    def timing(self) -> Timing:
        return self._hardware.camera

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        pixels = np.frombuffer(message.data, np.uint8)
        noise = self._random.standard_normal(len(pixels), np.float32) * self._hardware.camera.noise
        data = cv2.add(pixels, noise, dtype=cv2.CV_8U).tobytes()
        width, height = message.width, message.height
        return ImageReading(self.name, stamp, data, "rgb8", width, height, 3 * width)

    def _details(self) -> str:
        own = self._hardware.camera
        return (
            f"<camera><horizontal_fov>{self._settings.field_of_view}</horizontal_fov>"
            f"<image><width>{own.width}</width><height>{own.height}</height></image>"
            "<clip><near>0.01</near><far>30</far></clip>"
            f"<visibility_mask>{SEEN}</visibility_mask></camera>"
        )


class Imu(Sensor):
    kind, message = "imu", IMU

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._bias = self._random.normal(0, self._hardware.imu.bias, 6)

    @property
    def timing(self) -> Timing:
        return self._hardware.imu

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        own = self._hardware.imu
        errors = self._bias + self._random.normal(0, own.noise + own.vibration * speed, 6)
        force = _plus(message.linear_acceleration, errors[:3])
        turning = _plus(message.angular_velocity, errors[3:] * own.gyro_share)
        return ImuReading(self.name, stamp, force, turning)


def make_sensor(
    name: str, settings: SensorSettings, hardware: Hardware, random: np.random.Generator
) -> Sensor:
    kind: type[Sensor]
    match settings:
        case ImuSettings():
            kind = Imu
        case RangeSettings() | CameraSettings() if settings.mount is None:
            raise InputError(f"sensors.{name}.mount is missing, and the simulator needs it")
        case RangeSettings():
            kind = Cliff if looks_down(settings.mount) else Sonar
        case CameraSettings():
            kind = Camera
        case _:
            raise InputError(f"sensors.{name}: the simulator has no sensor of type {settings.type}")
    return kind(name, settings, hardware, random)


def _plus(vector: Any, errors: np.ndarray) -> tuple[float, float, float]:
    x, y, z = errors.tolist()
    return vector.x + x, vector.y + y, vector.z + z
