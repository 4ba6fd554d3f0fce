"""ROS messages to the vocabulary. They may come from rclpy or from a bag: only fields are read."""

from __future__ import annotations

import math
from typing import Any

from ..settings.rules import BatterySettings
from ..settings.sensor import SensorSettings
from ..vocabulary import (
    Action,
    Battery,
    Decision,
    Finding,
    Hold,
    Judgment,
    Mode,
    Odometry,
    Pose,
    Sector,
    Sense,
    Status,
    Velocity,
    seconds,
)

COMMANDS = {
    "geometry_msgs/msg/Twist": "twist",
    "geometry_msgs/msg/TwistStamped": "stamped",
    "ackermann_msgs/msg/AckermannDriveStamped": "ackermann",
}
ODOMETRY = "nav_msgs/msg/Odometry"
BATTERY = "sensor_msgs/msg/BatteryState"
_UNKNOWN, _CHARGING = 0, 1  # its statuses
LEAST_LEVEL, LEAST_CURRENT = 0.001, 0.05  # A, which is positive into the battery
# In the order of the messages' constants.
FINDINGS = (Finding.UNKNOWN, Finding.FREE, Finding.OBSTACLE, Finding.DROP)
STATUSES = (Status.OK, Status.CANNOT_TELL, Status.BROKEN)


def velocity_from_message(twist: Any) -> Velocity:
    linear, angular = twist.linear, twist.angular
    # These three are never passed on, but a sender with NaN in them is not to be trusted.
    if not math.isfinite(linear.z + angular.x + angular.y):
        return Velocity(math.nan)
    return Velocity(linear.x, linear.y, angular.z)


def command_from_message(message: Any, wheelbase: float = 0.0) -> Velocity:
    """From any of COMMANDS. Without the wheelbase, steering tells nothing of the turn."""
    if drive := getattr(message, "drive", None):
        if not abs(drive.steering_angle) < math.pi / 2:
            return Velocity(math.nan)
        curvature = math.tan(drive.steering_angle) / wheelbase if wheelbase else 0.0
        return Velocity(drive.speed, 0.0, drive.speed * curvature)
    return velocity_from_message(getattr(message, "twist", message))


def odometry_from_message(message: Any, captured: float) -> Odometry:
    at, q = message.pose.pose.position, message.pose.pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)
    return Odometry(captured, Pose(at.x, at.y, yaw), velocity_from_message(message.twist.twist))


def battery_topic(settings: BatterySettings) -> tuple[str, str]:
    """Its type and its name."""
    if settings.voltage_topic:
        return "std_msgs/msg/Float32", settings.voltage_topic
    return BATTERY, "battery_state"


def battery_from_message(m: Any, volts: tuple[float, ...] = ()) -> Battery:
    """Many drivers never set `present`, so a battery that shows a voltage counts as there."""
    voltage = m.data if hasattr(m, "data") else m.voltage
    level = math.nan
    if volts and voltage > 0:  # zero would mean that it is not measured
        level = min(max((voltage - volts[0]) / (volts[1] - volts[0]), LEAST_LEVEL), 1.0)
    if hasattr(m, "data"):
        return Battery(level)
    status = m.power_supply_status
    is_charging = status == _CHARGING or (status == _UNKNOWN and m.current > LEAST_CURRENT)
    is_told = m.percentage > 0 or math.isnan(level)
    return Battery(m.percentage if is_told else level, is_charging, m.present or voltage > 0)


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
            getattr(message, "z", 0.0),  # older bags lack these three
            getattr(message, "speed_limit", 0.0),
            message.turn_rate if getattr(message, "has_turn_rate", False) else None,
        )
    except (ValueError, IndexError):
        reason = "its judgment is malformed: an unknown sense, status or finding"
        return Judgment(message.sensor, Sense.RANGE, captured, 0.0, Status.BROKEN, reason=reason)


def decision_from_message(m: Any) -> Decision:
    wanted, allowed, sent = map(velocity_from_message, (m.wanted, m.allowed, m.sent))
    return Decision(
        seconds(m.stamp),
        Mode(m.mode),
        wanted,
        allowed,
        sent,
        Action(m.action),
        rule=m.rule,
        hold=Hold(getattr(m, "hold", "")),  # which older bags lack
        sensor=m.sensor,
        confidence=m.confidence,
        reason=m.reason,
        manoeuvre=m.manoeuvre,
        agent=m.agent,
        state=m.state,
        overridden=m.overridden,
        latches=tuple(m.latches),
    )


def is_from(sensor: SensorSettings, message: Any) -> bool:
    """False for the reading of another ranger on the same topic."""
    frame = getattr(sensor, "frame_id", "")
    return not frame or frame.lstrip("/") == message.header.frame_id.lstrip("/")
