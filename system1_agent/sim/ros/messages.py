"""The messages that a robot's drivers would send."""

import math
from array import array
from collections.abc import Iterator
from typing import Any

from geometry_msgs.msg import TransformStamped, TwistStamped
from nav_msgs.msg import Odometry as OdometryMessage
from sensor_msgs.msg import CompressedImage, Image, Imu, LaserScan, PointCloud2, PointField, Range
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from ...nodes.base.message_types import message_type
from ...nodes.base.messages import to_stamp, velocity_to_message
from ...perception.create3 import HAZARDS
from ...perception.detections import PLACES
from ...perception.sensor_type import type_of
from ...settings import Settings
from ...settings.sensor import SensorSettings
from ...vocabulary import (
    BaseHazardsReading,
    BumperReading,
    CloudReading,
    Command,
    Detection,
    DetectionsReading,
    ImageReading,
    ImuReading,
    Input,
    InputError,
    Mount,
    Odometry,
    Override,
    RangeReading,
    Reading,
    ScanReading,
    Velocity,
)
from ...vocabulary.rotations import quaternion_of


def sensor_message_type(sensor: SensorSettings) -> Any:
    return _installed(type_of(sensor).message_types(sensor)[0])


def _installed(name: str) -> Any:
    if (kind := message_type(name)) is None:
        raise InputError(f"to publish {name}, the simulator needs that ROS package; install it")
    return kind


def as_published(
    settings: Settings, time: float, given: Reading | Input
) -> Iterator[tuple[str, Any]]:
    """Each topic and message that a driver of a sensor or of the robot would send for it."""
    match given:
        case Reading():
            sensor, message = settings.sensors[given.sensor], reading_to_message(given)
            if frame := getattr(sensor, "frame_id", ""):
                message.header.frame_id = frame
            yield sensor.topic, message
        case Odometry(stamp, pose):
            base, at = settings.robot.base_frame, Mount(pose.x, pose.y, yaw=pose.yaw)
            yield "odom", odometry_to_message(given, base)
            yield "tf", TFMessage(transforms=[_transform("odom", base, at, stamp)])
        case Command():
            yield "cmd_vel_in", command_to_message(given.velocity, settings.cmd_vel.input, time)
        case Override():
            yield "system1/override", Bool(data=given.asserted)


def command_to_message(velocity: Velocity, kind: str, time: float) -> Any:
    if kind == "twist":
        return velocity_to_message(velocity)
    message = TwistStamped(twist=velocity_to_message(velocity))
    message.header.stamp = to_stamp(time)
    return message


def mounts_to_message(settings: Settings) -> TFMessage:
    """Each sensor's frame has the sensor's name, unless it has a `frame_id`."""
    base = settings.robot.base_frame
    mounts = {"base_footprint": Mount()} | {  # which Nav2's stock files name
        getattr(sensor, "frame_id", "") or name: sensor.mount or Mount()
        for name, sensor in settings.sensors.items()
    }
    return TFMessage(
        transforms=[_transform(base, name, at, 0.0) for name, at in mounts.items() if name != base]
    )


def _transform(parent: str, child: str, at: Mount, time: float) -> TransformStamped:
    message = TransformStamped(child_frame_id=child)
    message.header.stamp, message.header.frame_id = to_stamp(time), parent
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y, shift.z = float(at.x), float(at.y), float(at.z)
    turn.w, turn.x, turn.y, turn.z = quaternion_of(at.roll, at.pitch, at.yaw)
    return message


def reading_to_message(reading: Reading) -> Any:
    match reading:
        case BumperReading():
            return Bool(data=reading.pressed)
        case RangeReading():
            message = _with_namesakes(Range, reading)
        case ScanReading():
            last = reading.angle_min + reading.angle_increment * (len(reading.ranges) - 1)
            ranges = array("f", reading.ranges)
            message = _with_namesakes(LaserScan, reading, ranges=ranges, angle_max=last)
        case ImageReading(compressed=True):
            message = CompressedImage(format=reading.encoding, data=array("B", reading.data))
        case ImageReading():
            message = _with_namesakes(Image, reading, data=array("B", reading.data))
        case CloudReading():
            count, axes = len(reading.points), enumerate("xyz")
            message = PointCloud2(
                height=1,
                width=count,
                fields=[PointField(name=n, offset=4 * at, datatype=7, count=1) for at, n in axes],
                point_step=12,
                row_step=12 * count,
                data=array("B", reading.points.astype("<f4").tobytes()),
            )
        case BaseHazardsReading():
            message = _installed(HAZARDS)()
            for kind, frame in reading.hazards:
                message.detections.append(_installed(HAZARDS.removesuffix("Vector"))(type=kind))
                message.detections[-1].header.frame_id = frame
        case DetectionsReading():
            message = _installed(PLACES)(detections=list(map(_detection, reading.detections)))
        case ImuReading():
            message = Imu()
            force, turning = message.linear_acceleration, message.angular_velocity
            force.x, force.y, force.z = reading.linear_acceleration
            turning.x, turning.y, turning.z = reading.angular_velocity
            message.orientation_covariance[0] = -1.0  # it has no orientation
    message.header.stamp, message.header.frame_id = to_stamp(reading.stamp), reading.sensor
    return message


def _with_namesakes(kind: Any, reading: Reading, **others: object) -> Any:
    shared = (name for name in kind.get_fields_and_field_types() if hasattr(reading, name))
    return kind(**{name: getattr(reading, name) for name in shared} | others)


def _detection(found: Detection) -> Any:
    result = _installed("vision_msgs/msg/ObjectHypothesisWithPose")()
    result.hypothesis.class_id, result.hypothesis.score = found.class_id, found.score
    detection = _installed(PLACES.removesuffix("Array"))(results=[result])
    at, detection.bbox.size.x = detection.bbox.center.position, found.width
    at.x, at.y, at.z = found.position or (0.0, 0.0, 0.0)
    return detection


def odometry_to_message(odometry: Odometry, base_frame: str) -> OdometryMessage:
    message = OdometryMessage(child_frame_id=base_frame)
    message.header.stamp, message.header.frame_id = to_stamp(odometry.stamp), "odom"
    place, turn = message.pose.pose.position, message.pose.pose.orientation
    place.x, place.y = odometry.pose.x, odometry.pose.y
    turn.z, turn.w = math.sin(odometry.pose.yaw / 2), math.cos(odometry.pose.yaw / 2)
    message.twist.twist = velocity_to_message(odometry.velocity)
    return message
