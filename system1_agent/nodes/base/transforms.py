"""The QoS for what a publisher keeps, as for static transforms and the zones."""

from rclpy.qos import DurabilityPolicy, QoSProfile

ZONES_TOPIC = "system1/keepout_mask"


def kept(depth: int = 1) -> QoSProfile:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)
