"""ROS messages to the vocabulary. They may come from rclpy or from a bag: only fields are read."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Callable, Collection
from typing import Any

from ..settings.fields import suggestion
from ..settings.sensor import SensorSettings
from ..vocabulary import (
    Battery,
    BumperReading,
    FeaturesReading,
    Finding,
    ImageReading,
    ImuReading,
    InputError,
    Judgment,
    Odometry,
    Pose,
    RangeReading,
    Reading,
    ScanReading,
    Sector,
    Sense,
    Status,
    Velocity,
)

TWISTS = {"geometry_msgs/msg/Twist": "twist", "geometry_msgs/msg/TwistStamped": "stamped"}
ODOMETRY = "nav_msgs/msg/Odometry"
JUDGMENT = "system1_agent/msg/Judgment"
_CHARGING = 1  # of BatteryState
# In the order of the messages' constants.
FINDINGS = (Finding.UNKNOWN, Finding.FREE, Finding.OBSTACLE, Finding.DROP)
STATUSES = (Status.OK, Status.CANNOT_TELL, Status.BROKEN)


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def velocity_from_message(twist: Any) -> Velocity:
    linear, angular = twist.linear, twist.angular
    # These three are never passed on, but a sender with NaN in them is not to be trusted.
    if not math.isfinite(linear.z + angular.x + angular.y):
        return Velocity(math.nan)
    return Velocity(linear.x, linear.y, angular.z)


def odometry_from_message(message: Any, captured: float) -> Odometry:
    at, q = message.pose.pose.position, message.pose.pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)
    return Odometry(captured, Pose(at.x, at.y, yaw), velocity_from_message(message.twist.twist))


def battery_from_message(m: Any) -> Battery:
    """Many drivers never set `present`, so a battery that shows a voltage counts as there."""
    return Battery(m.percentage, m.power_supply_status == _CHARGING, m.present or m.voltage > 0)


def judgment_from_message(message: Any) -> Judgment:
    """One that holds a word or a number from outside the vocabulary says its sensor is broken."""
    captured = seconds(message.captured)
    try:
        return Judgment(
            message.sensor,
            Sense(message.sense),
            captured,
            message.valid_for,
            STATUSES[message.status],
            message.label,
            message.confidence,
            message.reason,
            message.x,
            message.y,
            tuple(
                Sector(FINDINGS[s.finding], s.bearing, s.width, s.distance, s.confidence, s.near)
                for s in message.sectors
            ),
            message.unchanged_for,
            message.warning,
            getattr(message, "z", 0.0),  # which the first bags lack
        )
    except (ValueError, IndexError):
        reason = "its judgment is malformed: an unknown sense, status or finding"
        return Judgment(message.sensor, Sense.RANGE, captured, 0.0, Status.BROKEN, reason=reason)


def is_from(sensor: SensorSettings, message: Any) -> bool:
    """False for the reading of another ranger on the same topic."""
    frame = getattr(sensor, "frame_id", "")
    return not frame or frame.lstrip("/") == message.header.frame_id.lstrip("/")


def range_reading(name: str, m: Any) -> RangeReading:
    stamp = seconds(m.header.stamp)
    return RangeReading(name, stamp, m.range, m.min_range, m.max_range, m.field_of_view)


def scan_reading(name: str, m: Any) -> ScanReading:
    stamp = seconds(m.header.stamp)
    return ScanReading(
        name, stamp, m.ranges, m.angle_min, m.angle_increment, m.range_min, m.range_max, m.scan_time
    )


def imu_reading(name: str, m: Any) -> ImuReading:
    a, w = m.linear_acceleration, m.angular_velocity
    # A covariance that begins with -1 says that the driver does not measure that.
    has_force = m.linear_acceleration_covariance[0] != -1
    has_rates = m.angular_velocity_covariance[0] != -1
    rates = (w.x, w.y, w.z) if has_rates else (0.0, 0.0, 0.0)
    stamp = seconds(m.header.stamp)
    return ImuReading(name, stamp, (a.x, a.y, a.z), rates, bool(has_force), bool(has_rates))


def bumper_reading(name: str, m: Any) -> BumperReading:
    return BumperReading(name, 0.0, bool(m.data))


def raw_image_reading(name: str, m: Any) -> ImageReading:
    stamp, data = seconds(m.header.stamp), memoryview(m.data)
    return ImageReading(
        name, stamp, data, m.encoding, m.width, m.height, m.step, bool(m.is_bigendian)
    )


def compressed_image_reading(name: str, m: Any) -> ImageReading:
    return ImageReading(
        name, seconds(m.header.stamp), memoryview(m.data), m.format, compressed=True
    )


# By the type of message: the type of sensor that sends it, and what makes a reading of it.
READINGS: dict[str, tuple[str, Callable[[str, Any], Reading]]] = {
    "sensor_msgs/msg/Range": ("range", range_reading),
    "sensor_msgs/msg/LaserScan": ("scan", scan_reading),
    "sensor_msgs/msg/Imu": ("imu", imu_reading),
    "std_msgs/msg/Bool": ("bumper", bumper_reading),
    "sensor_msgs/msg/Image": ("camera", raw_image_reading),
    "sensor_msgs/msg/CompressedImage": ("camera", compressed_image_reading),
}


def fields_by_topic(sensor: SensorSettings) -> dict[str, dict[str, str]]:
    """Of a features sensor: for each topic, the field that each feature is read from."""
    topics: dict[str, dict[str, str]] = {}
    for name, feature in getattr(sensor, "features", {}).items():
        topics.setdefault(feature.topic or sensor.topic, {})[name] = feature.field
    return topics


def features_reading(
    fields: dict[str, str], silences: dict[str, str], sensor: str, message: Any
) -> FeaturesReading:
    """Notes in `silences` why a feature could not be read."""
    values = {}
    for name, field in fields.items():
        try:
            values[name] = field_value(message, field)
            silences.pop(name, None)
        except InputError as error:
            silences[name] = str(error)
    return FeaturesReading(sensor, 0.0, values)


def field_value(message: Any, field: str) -> float:
    value, kind = message, type(message).__name__.rpartition("__")[2]
    for step in re.findall(r"\w+", field):
        known = _fields_of(value)
        if step in known:
            value = getattr(value, step)
        elif not step.isdigit():
            raise InputError(
                f"{kind} has no field {field}{suggestion(step, known) if known else ''}"
            )
        elif hasattr(value, "__len__") and int(step) < len(value):
            value = value[int(step)]
        else:
            raise InputError(f"this {kind} has no item {field}")
    if not hasattr(value, "__float__") or hasattr(value, "__len__"):
        raise InputError(f"{field} of {kind} is not a single number")
    return float(value)


def _fields_of(value: Any) -> Collection[str]:
    if dataclasses.is_dataclass(value):  # from a bag
        return value.__dataclass_fields__
    fields: Collection[str] = getattr(value, "get_fields_and_field_types", dict)()
    return fields
