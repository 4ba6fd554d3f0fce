"""Sensor messages as drivers send them, faults and all. Fields follow their ROS namesakes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True, slots=True)
class Reading:
    sensor: str
    stamp: float  # s, by the driver's clock; 0 where it gives none


@dataclass(frozen=True, slots=True)
class RangeReading(Reading):
    range: float
    min_range: float = 0.0
    max_range: float = 0.0
    field_of_view: float = 0.0


@dataclass(frozen=True, slots=True)
class ScanReading(Reading):
    ranges: Sequence[float]
    angle_min: float
    angle_increment: float
    range_min: float = 0.0
    range_max: float = 0.0
    scan_time: float = 0.0


@dataclass(frozen=True, slots=True)
class ImageReading(Reading):
    data: bytes | memoryview
    encoding: str  # a raw image's encoding, or a compressed one's format
    width: int = 0
    height: int = 0
    step: int = 0
    is_bigendian: bool = False
    compressed: bool = False

    @property
    def is_depth(self) -> bool:
        return self.encoding.lower().startswith(("16uc1", "32fc1"))


@dataclass(frozen=True, slots=True)
class CloudReading(Reading):
    points: Any  # an array with x, y and z in each row, in the sensor's frame; NaN where missing
    is_optical: bool = False  # z looks forward and y down, as in a camera's optical frame


class Detection(NamedTuple):
    class_id: str
    score: float
    box: tuple[float, float, float, float] | None = None  # middle x and y, width, height, in pixels
    position: tuple[float, float, float] | None = None  # m, in the sensor's frame
    width: float = 0.0  # m, where that is known


@dataclass(frozen=True, slots=True)
class DetectionsReading(Reading):
    detections: Sequence[Detection]
    is_optical: bool = False


@dataclass(frozen=True, slots=True)
class BaseHazardsReading(Reading):
    hazards: Sequence[tuple[int, str]]  # each with its type and its frame, as a Create 3 sends them


@dataclass(frozen=True, slots=True)
class ImuReading(Reading):
    linear_acceleration: tuple[float, float, float]
    angular_velocity: tuple[float, float, float]
    has_acceleration: bool = True
    has_angular_velocity: bool = True


@dataclass(frozen=True, slots=True)
class BumperReading(Reading):
    pressed: bool


@dataclass(frozen=True, slots=True)
class FeaturesReading(Reading):
    values: Mapping[str, float]  # the named fields that one message held


def seconds(stamp: Any) -> float:
    """The time in a ROS stamp."""
    return float(stamp.sec + stamp.nanosec / 1e9)
