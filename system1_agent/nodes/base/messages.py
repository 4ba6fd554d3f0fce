"""Parts of ROS messages, and the judgment, whose many sectors are too slow for records.py."""

from __future__ import annotations

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist

from system1_agent import msg

from ...ros_data.conversion import FINDINGS, STATUSES
from ...vocabulary import Judgment, Velocity
from ...vocabulary.orders import NO_KNOWN_STOP, stop_before


def to_stamp(time: float) -> Time:
    whole, part = divmod(round(max(time, 0.0) * 1e9), 1_000_000_000)
    return Time(sec=whole, nanosec=part)


def velocity_to_message(velocity: Velocity, twist: Twist | None = None) -> Twist:
    twist = twist or Twist()
    twist.linear.x, twist.linear.y = float(velocity.x), float(velocity.y)
    twist.angular.z = float(velocity.turn)
    return twist


def judgment_to_message(judgment: Judgment) -> msg.Judgment:
    return msg.Judgment(
        sensor=judgment.sensor,
        sense=judgment.sense.value,
        captured=to_stamp(judgment.captured),
        valid_for=float(judgment.valid_for),
        status=STATUSES.index(judgment.status),
        label=str(judgment.label),
        confidence=float(judgment.confidence),
        reason=judgment.reason,
        x=float(judgment.x),
        y=float(judgment.y),
        z=float(judgment.z),
        sectors=[
            msg.Sector(
                finding=FINDINGS.index(sector.finding),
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
        speed_limit=float(judgment.speed_limit),
        has_turn_rate=judgment.turn_rate is not None,
        turn_rate=float(judgment.turn_rate or 0.0),
    )


def stop_named(decision: msg.Decision | None, waited: float) -> int:
    """By an order that was given so many seconds before this decision was heard."""
    if decision is None:
        return NO_KNOWN_STOP
    return stop_before(decision.last_stop, decision.last_stop_age, waited)
