"""Each simulated sensor: its SDF, and how Gazebo's perfect message becomes a driver's reading."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeVar

import cv2
import numpy as np

from ...perception.ranger.settings import RangeSettings, looks_down
from ...vocabulary import ImageReading, ImuReading, Mount, RangeReading, Reading, ScanReading
from ..gazebo import gz, stamp_of
from ..scene import RANGED, ROUGH, SEEN
from . import sonar
from .body import sensor_sdf
from .hardware import Camera, Cliff, Hardware, Imu, Lidar, Sonar, Timing
from .lens import SimulatedLens
from .sonar import MIN_RANGE

NEAREST = 0.005  # m at which a ray begins
CLIFF_BEAM = 0.02
SENT_AS = {"zero": 0.0, "nan": math.nan, "inf": math.inf, "minus_inf": -math.inf}
FALSE_BEAMS = (0.2, 1.0)  # m
MOVING = 0.02  # m/s
UNITS = {"m/s2": 1.0, "g": 9.80665, "rad/s": 1.0, "deg/s": math.pi / 180}

Spec = TypeVar("Spec", bound=Timing)


class SimulatedSensor(Generic[Spec]):
    """Its `settings` are what the robot file says of it, and its `spec` what it is really like."""

    section: ClassVar[str]  # of the hardware file

    def __init__(
        self, name: str, settings: Any, hardware: Hardware, random: np.random.Generator
    ) -> None:
        self.name, self.topic = name, f"sensor_{name}"
        self.spec: Spec = getattr(hardware, self.section)
        self._settings, self._random = settings, random
        self._prepare()

    def _prepare(self) -> None:
        """Sets up what a subclass keeps between readings."""


class RenderedSensor(SimulatedSensor[Spec], ABC):
    kind: ClassVar[str] = "gpu_lidar"
    message: ClassVar[Any] = gz("msgs.laserscan_pb2").LaserScan

    @abstractmethod
    def read(self, message: Any, stamp: float, speed: float) -> Reading: ...

    def sdf(self) -> str:
        mount = self._settings.mount or Mount()
        return sensor_sdf(self.topic, self.kind, mount, self.spec.period, self._details())

    def _details(self) -> str:
        return ""


class SimulatedSonar(RenderedSensor[Sonar]):
    section = "sonar"

    def _prepare(self) -> None:
        self.spec = replace(
            self.spec,
            field_of_view=self._settings.field_of_view or self.spec.field_of_view,
            max_range=self._settings.max_range or self.spec.max_range,
        )
        self._flaws = sonar.Flaws(self.spec, self._random)

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        spec, rough = self.spec, np.array(message.intensities) > ROUGH / 2
        heard = self._flaws.spoil(sonar.nearest_echo(_ranges(message), rough, spec))
        if spec.motor_noise and speed > MOVING and self._random.random() < spec.motor_noise:
            heard = float(self._random.uniform(MIN_RANGE, spec.max_range))
        if heard == math.inf and self._settings.zero_means_clear:
            heard = 0.0
        return RangeReading(self.name, stamp, heard, MIN_RANGE, spec.max_range, spec.field_of_view)

    def _details(self) -> str:
        return rays_sdf([(sonar.RAYS, self.spec.field_of_view / 2)], self.spec.max_range, RANGED)


class SimulatedCliffSensor(RenderedSensor[Cliff]):
    section = "cliff"
    _first: float | None = None  # stamp
    _seen = math.inf

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        spec, captured = self.spec, stamp_of(message)
        seen = float(_ranges(message)[1] + self._random.normal(0, spec.noise))
        self._first = captured if self._first is None else self._first
        if spec.freezes_after is None or captured - self._first <= spec.freezes_after:
            self._seen = max(seen, MIN_RANGE) if seen <= spec.max_range else math.inf
        return RangeReading(self.name, stamp, self._seen, MIN_RANGE, spec.max_range, CLIFF_BEAM)

    def _details(self) -> str:
        return rays_sdf([(3, CLIFF_BEAM / 2)], self.spec.max_range, RANGED)


class SimulatedLidar(RenderedSensor[Lidar]):
    """It works by light, so it finds what a camera sees: soft things, and no glass."""

    section = "lidar"

    def _prepare(self) -> None:
        # A whole turn does not measure its first direction twice.
        self._width = min(self.spec.field_of_view, math.tau * (1 - 1 / self.spec.beams))

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        spec = self.spec
        ranges = _ranges(message) + self._random.normal(0, spec.noise, spec.beams)
        is_near, is_far = ranges < spec.min_range, ranges > spec.max_range
        ranges[is_near], ranges[is_far] = SENT_AS[spec.too_near], SENT_AS[spec.no_return]
        ranges[self._random.random(spec.beams) < spec.lost] = 0
        false = self._random.integers(spec.beams, size=spec.false_beams)
        ranges[false] = self._random.uniform(*FALSE_BEAMS, spec.false_beams)
        sent = ranges.astype(np.float32).tolist()
        first, step = -self._width / 2, self._width / (spec.beams - 1)
        return ScanReading(self.name, stamp, sent, first, step, spec.min_range, spec.max_range)

    def _details(self) -> str:
        return rays_sdf([(self.spec.beams, self._width / 2)], self.spec.max_range, SEEN)


class SimulatedCamera(RenderedSensor[Camera]):
    section, kind, message = "camera", "camera", gz("msgs.image_pb2").Image

    def _prepare(self) -> None:
        self._lens = SimulatedLens(self._settings, self.spec.width, self.spec.height)

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        rendered = np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
        picture = self._lens.bend(rendered)
        pixels, (height, width, _) = picture.ravel(), picture.shape
        noise = self._random.standard_normal(len(pixels), np.float32) * self.spec.noise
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


class SimulatedImu(RenderedSensor[Imu]):
    section, kind, message = "imu", "imu", gz("msgs.imu_pb2").IMU

    def _prepare(self) -> None:
        self._bias = self._random.normal(0, self.spec.bias, 6)

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        spec, stated = self.spec, self._settings
        errors = self._bias + self._random.normal(0, spec.noise + spec.vibration * speed, 6)
        force = _plus(message.linear_acceleration, errors[:3], stated.acceleration_unit)
        turning = _plus(message.angular_velocity, errors[3:] * spec.gyro_share, stated.rate_unit)
        return ImuReading(self.name, stamp, force, turning)


def simulated_ranger(name: str, settings: RangeSettings, *others: Any) -> RenderedSensor[Any]:
    kind = SimulatedCliffSensor if looks_down(settings.mount) else SimulatedSonar
    return kind(name, settings, *others)


def rays_sdf(axes: list[tuple[int, float]], most: float, mask: int, least: float = NEAREST) -> str:
    """`axes` has the number of rays and half of their angle: across, and perhaps up and down."""
    scan = "".join(
        f"<{axis}><samples>{rays}</samples>"
        f"<min_angle>{-half}</min_angle><max_angle>{half}</max_angle></{axis}>"
        for axis, (rays, half) in zip(("horizontal", "vertical"), axes, strict=False)
    )
    return (
        f"<lidar><scan>{scan}</scan><range><min>{least}</min><max>{most}</max></range>"
        f"<visibility_mask>{mask}</visibility_mask></lidar>"
    )


def _ranges(message: Any) -> np.ndarray:
    return np.array(message.ranges).clip(NEAREST)  # -inf means too near


def _plus(vector: Any, errors: np.ndarray, unit: str) -> tuple[float, float, float]:
    (x, y, z), size = errors.tolist(), UNITS[unit]
    return (vector.x + x) / size, (vector.y + y) / size, (vector.z + z) / size
