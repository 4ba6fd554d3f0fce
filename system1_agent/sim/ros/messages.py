"""The messages that a robot's drivers would send, and the arbiter's decision read back."""

import math
from array import array
from typing import Any

from nav_msgs.msg import Odometry as OdometryMessage
from sensor_msgs.msg import Image, Imu, Range

from system1_agent import msg

from ...nodes.messages import seconds, to_stamp, velocity_from_message, velocity_to_message
from ...vocabulary import (
    Action,
    Decision,
    ImageReading,
    ImuReading,
    Mode,
    Odometry,
    RangeReading,
    Reading,
)

SENSOR_MESSAGES = {"range": Range, "camera": Image, "imu": Imu}


def reading_to_message(reading: Reading) -> Any:
    match reading:
        case RangeReading():
            message = Range(
                range=reading.range,
                min_range=reading.min_range,
                max_range=reading.max_range,
                field_of_view=reading.field_of_view,
            )
        case ImageReading():
            message = Image(
                width=reading.width,
                height=reading.height,
                step=reading.step,
                encoding=reading.encoding,
                data=array("B", reading.data),
            )
        case ImuReading():
            message = Imu()
            force, turning = message.linear_acceleration, message.angular_velocity
            force.x, force.y, force.z = reading.linear_acceleration
            turning.x, turning.y, turning.z = reading.angular_velocity
            message.orientation_covariance[0] = -1.0  # it has no orientation
    message.header.stamp, message.header.frame_id = to_stamp(reading.stamp), reading.sensor
    return message


def odometry_to_message(odometry: Odometry, base_frame: str) -> OdometryMessage:
    message = OdometryMessage(child_frame_id=base_frame)
    message.header.stamp, message.header.frame_id = to_stamp(odometry.stamp), "odom"
    place, turn = message.pose.pose.position, message.pose.pose.orientation
    place.x, place.y = odometry.pose.x, odometry.pose.y
    turn.z, turn.w = math.sin(odometry.pose.yaw / 2), math.cos(odometry.pose.yaw / 2)
    message.twist.twist = velocity_to_message(odometry.velocity)
    return message


def decision_from_message(message: msg.Decision) -> Decision:
    return Decision(
        seconds(message.stamp),
        Mode(message.mode),
        wanted=velocity_from_message(message.wanted),
        allowed=velocity_from_message(message.allowed),
        sent=velocity_from_message(message.sent),
        action=Action(message.action),
        rule=message.rule,
        sensor=message.sensor,
        confidence=message.confidence,
        reason=message.reason,
        manoeuvre=message.manoeuvre,
        state=message.state,
        overridden=message.overridden,
        latches=tuple(message.latches),
    )
