"""`cmd_vel_in` and `cmd_vel`: either Twist type, and the ways in which they get miswired."""

from __future__ import annotations

from collections.abc import Callable

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration

from ...ros_data.conversion import velocity_from_message
from ...vocabulary import Velocity
from ..base.agent_node import ERROR, OK, WARN, AgentNode, Diagnosis, best_effort
from ..base.messages import velocity_to_message
from ..base.wiring import deaf_subscribers, unheard_publishers


class CommandOutput:
    def __init__(self, node: AgentNode) -> None:
        self._node = node
        self._is_stamped = node.settings.cmd_vel.output == "stamped"
        kind = TwistStamped if self._is_stamped else Twist
        self.publisher = node.create_publisher(kind, "cmd_vel", 5)
        self._twist = Twist()  # used again, since making one would delay each stop

    def send(self, velocity: Velocity) -> None:
        message = velocity_to_message(velocity, self._twist)
        if self._is_stamped:
            message = TwistStamped(twist=message)
            message.header.stamp = self._node.get_clock().now().to_msg()
            message.header.frame_id = self._node.settings.robot.base_frame
        self.publisher.publish(message)


class CommandTopics:
    def __init__(self, node: AgentNode, on_command: Callable[[Velocity], object]) -> None:
        self._node = node
        types, output = node.settings.cmd_vel, CommandOutput(node)
        self._out, self.send = output.publisher, output.send
        self._in = None
        self.loop = ""
        if node.resolve_topic_name("cmd_vel_in") == self._out.topic_name:
            self.loop = f"cmd_vel_in and cmd_vel are the same topic, {self._out.topic_name}"
        elif types.input == "stamped":
            self._in = node.listen(
                TwistStamped,
                "cmd_vel_in",
                lambda stamped: on_command(velocity_from_message(stamped.twist)),
                best_effort(1),
                unpacked=True,
            )
        else:
            self._in = node.listen(
                Twist,
                "cmd_vel_in",
                lambda twist: on_command(velocity_from_message(twist)),
                best_effort(1),
                unpacked=True,
            )

    def send_last_zero(self) -> None:
        self.send(Velocity())
        self._out.wait_for_all_acked(Duration(seconds=0.3))

    def diagnose(self) -> list[Diagnosis]:
        node = self._node
        unheard = self.loop or unheard_publishers(node, self._in)
        publishers = [p.node_name for p in node.get_publishers_info_by_topic(self._out.topic_name)]
        level, message = OK, "only the arbiter publishes it"
        if len(publishers) > 1:
            others = sorted(set(publishers) - {node.get_name()})
            # An arbiter that was killed stays in the graph until its lease runs out.
            who = ", ".join(others) or "a second arbiter, or one that was just killed,"
            level = ERROR if others else WARN
            message = f"{who} also publishes {self._out.topic_name}, which bypasses the arbiter"
        if deaf := deaf_subscribers(node, self._out):
            level, message = ERROR, deaf
        return [
            Diagnosis(
                "cmd_vel_in", ERROR if unheard else OK, unheard or "every publisher is heard"
            ),
            Diagnosis("cmd_vel", level, message),
        ]
