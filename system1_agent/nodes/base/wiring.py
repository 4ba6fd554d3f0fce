"""Finds what ROS leaves silent: the two ends of a topic that can never hear each other."""

from __future__ import annotations

from typing import Any

from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

_BEST_EFFORT_TO_RELIABLE = ReliabilityPolicy.BEST_EFFORT, ReliabilityPolicy.RELIABLE
_VOLATILE_TO_KEPT = DurabilityPolicy.VOLATILE, DurabilityPolicy.TRANSIENT_LOCAL


def unheard_publishers(node: Any, subscription: Any) -> str:
    """Why a publisher on this subscription's topic is not heard; empty if all are."""
    for other in node.get_publishers_info_by_topic(subscription.topic_name):
        if why := _mismatch(other, subscription, other.qos_profile, subscription.qos_profile):
            return f"{other.node_name} publishes {why}"
    return ""


def deaf_subscribers(node: Any, publisher: Any) -> str:
    for other in node.get_subscriptions_info_by_topic(publisher.topic_name):
        if why := _mismatch(other, publisher, publisher.qos_profile, other.qos_profile):
            return f"{other.node_name} subscribes to {why}"
    return ""


def _mismatch(other: Any, ours: Any, offered: Any, requested: Any) -> str:
    their_type, our_type = other.topic_type.rpartition("/")[2], ours.msg_type.__name__
    if their_type != our_type:
        return f"{ours.topic_name} as {their_type}, and the robot file says {our_type}"
    # Not qos_check_compatible, which takes the graph's infinite deadline for one that was set.
    if (offered.reliability, requested.reliability) == _BEST_EFFORT_TO_RELIABLE:
        return f"{ours.topic_name} with an incompatible QoS: best effort cannot serve reliable"
    if (offered.durability, requested.durability) == _VOLATILE_TO_KEPT:
        return f"{ours.topic_name} with an incompatible QoS: volatile cannot serve transient local"
    return ""
