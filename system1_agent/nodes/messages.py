"""ROS messages to the vocabulary, and back."""

from __future__ import annotations

import math
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist

from system1_agent import msg

from ..vocabulary import (
    Decision,
    Event,
    Finding,
    Judgment,
    Odometry,
    Pose,
    Report,
    Sector,
    Sense,
    Status,
    Velocity,
)

# In the order of the messages' constants.
_FINDINGS = (Finding.UNKNOWN, Finding.FREE, Finding.OBSTACLE, Finding.DROP)
_STATUSES = (Status.OK, Status.CANNOT_TELL, Status.BROKEN)


def seconds(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def to_stamp(time: float) -> Time:
    whole, part = divmod(round(max(time, 0.0) * 1e9), 1_000_000_000)
    return Time(sec=whole, nanosec=part)


def velocity_to_message(velocity: Velocity) -> Twist:
    twist = Twist()
    twist.linear.x, twist.linear.y = float(velocity.x), float(velocity.y)
    twist.angular.z = float(velocity.turn)
    return twist


def velocity_from_message(twist: Twist) -> Velocity:
    linear, angular = twist.linear, twist.angular
    # These three are never passed on, but a sender with NaN in them is not to be trusted.
    if not math.isfinite(linear.z + angular.x + angular.y):
        return Velocity(math.nan)
    return Velocity(linear.x, linear.y, angular.z)


def odometry_from_message(message: Any, captured: float) -> Odometry:
    at, q = message.pose.pose.position, message.pose.pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)
    return Odometry(captured, Pose(at.x, at.y, yaw), velocity_from_message(message.twist.twist))


def judgment_to_message(judgment: Judgment) -> msg.Judgment:
    return msg.Judgment(
        sensor=judgment.sensor,
        sense=judgment.sense.value,
        captured=to_stamp(judgment.captured),
        valid_for=float(judgment.valid_for),
        status=_STATUSES.index(judgment.status),
        label=str(judgment.label),
        confidence=float(judgment.confidence),
        reason=judgment.reason,
        x=float(judgment.x),
        y=float(judgment.y),
        sectors=[
            msg.Sector(
                finding=_FINDINGS.index(sector.finding),
                bearing=float(sector.bearing),
                width=float(sector.width),
                distance=float(sector.distance),
                confidence=float(sector.confidence),
                near=float(sector.near),
            )
            for sector in judgment.sectors
        ],
        unchanged_for=float(judgment.unchanged_for),
        warning=judgment.warning,
    )


def judgment_from_message(message: msg.Judgment) -> Judgment:
    """One that holds a word or a number from outside the vocabulary says its sensor is broken."""
    captured = seconds(message.captured)
    try:
        return Judgment(
            message.sensor,
            Sense(message.sense),
            captured,
            message.valid_for,
            _STATUSES[message.status],
            message.label,
            message.confidence,
            message.reason,
            message.x,
            message.y,
            tuple(
                Sector(_FINDINGS[s.finding], s.bearing, s.width, s.distance, s.confidence, s.near)
                for s in message.sectors
            ),
            message.unchanged_for,
            message.warning,
        )
    except (ValueError, IndexError):
        reason = "its judgment is malformed: an unknown sense, status or finding"
        return Judgment(message.sensor, Sense.RANGE, captured, 0.0, Status.BROKEN, reason=reason)


def decision_to_message(decision: Decision) -> msg.Decision:
    return msg.Decision(
        stamp=to_stamp(decision.time),
        mode=decision.mode.value,
        state=decision.state,
        wanted=velocity_to_message(decision.wanted),
        allowed=velocity_to_message(decision.allowed),
        sent=velocity_to_message(decision.sent),
        action=decision.action.value,
        rule=decision.rule,
        sensor=decision.sensor,
        confidence=float(decision.confidence),
        reason=decision.reason,
        manoeuvre=decision.manoeuvre,
        overridden=decision.overridden,
        latches=list(decision.latches),
    )


def event_to_message(event: Event) -> msg.Event:
    return msg.Event(stamp=to_stamp(event.time), name=event.name, detail=event.detail)


def report_to_message(report: Report) -> msg.Report:
    return msg.Report(
        order_id=report.order_id,
        done=report.done,
        amount=float(report.amount),
        estimated=report.estimated,
        reason=report.reason,
    )
