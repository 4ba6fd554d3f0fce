"""Hears `odom`, whose stamps may be as wrong as any sensor's."""

from collections.abc import Callable

from nav_msgs.msg import Odometry as OdometryMessage

from ...perception.stamps import Stamps
from ...ros_data.conversion import odometry_from_message
from ...vocabulary import Odometry, seconds
from .agent_node import AgentNode, best_effort


def listen_to_odometry(node: AgentNode, callback: Callable[[Odometry], None]) -> None:
    stamps = Stamps(latency=0.0)

    def on_message(message: OdometryMessage) -> None:
        captured = stamps.captured(node.arrived(), seconds(message.header.stamp))
        if captured is not None:
            callback(odometry_from_message(message, captured))

    node.listen(OdometryMessage, "odom", on_message, best_effort(1), may_wait=True)
