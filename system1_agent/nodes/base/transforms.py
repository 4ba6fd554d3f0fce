"""The topics on which TF arrives, and the QoS for what a publisher keeps."""

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

ZONES_TOPIC = "system1/keepout_mask"


def kept(depth: int = 1) -> QoSProfile:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def tf_topics(node: Node, name: str) -> set[str]:
    """In the robot's namespace, as Nav2 has it, and globally."""
    return {node.resolve_topic_name(name), f"/{name}"}
