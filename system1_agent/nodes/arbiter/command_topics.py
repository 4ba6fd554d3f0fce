"""`cmd_vel_in` and `cmd_vel`: the ways in which they get miswired."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.duration import Duration

from ...ros_data.conversion import command_from_message
from ...vocabulary import Command, Velocity, seconds
from ..base.agent_node import ERROR, OK, WARN, AgentNode, Diagnosis, best_effort
from ..base.commands import CommandPublisher, command_type
from ..base.wiring import deaf_subscribers, unheard_publishers

# s for which a new publisher sends zeros: in all, and after a listener has discovered it
FIRST_ZEROS, AFTER_DISCOVERY = 3.0, 1.0
SILENT_TIME = 0.35  # s without a decision, after which the watchdog stops the base
LOOK_PERIOD = 5.0  # s within which it notices that one node has taken the place of another


class CommandOutput(CommandPublisher):
    def __init__(self, node: AgentNode) -> None:
        super().__init__(node, "cmd_vel", node.settings.cmd_vel.output, 5)
        self._listeners, self._zeros_until = 0, math.inf

    def owes_zero(self) -> bool:
        """Whether the base may not have heard it yet, and still follow a process that died."""
        now = time.monotonic()
        if now < self._zeros_until:
            listeners = self.publisher.get_subscription_count()
            if listeners and not self._listeners:
                self._zeros_until = now + FIRST_ZEROS
            elif listeners > self._listeners:
                self._zeros_until = max(self._zeros_until, now + AFTER_DISCOVERY)
            self._listeners = listeners
        return now < self._zeros_until

    def send_last_zero(self) -> None:
        self.send(Velocity())
        self.publisher.wait_for_all_acked(Duration(seconds=0.3))


class CommandTopics:
    def __init__(self, node: AgentNode, on_command: Callable[[Command], object]) -> None:
        self._node, self._on_command = node, on_command
        self.output = CommandOutput(node)
        self._out, self._in = self.output.publisher, None
        self.loop = ""
        self._sound: tuple[object, ...] = ()  # how things stood when all was last found well
        if node.resolve_topic_name("cmd_vel_in") == self._out.topic_name:
            self.loop = f"cmd_vel_in and cmd_vel are the same topic, {self._out.topic_name}"
        else:
            kind = command_type(node.settings.cmd_vel.input)
            self._in = node.listen(kind, "cmd_vel_in", self._take, best_effort(1))

    def _take(self, message: Any) -> None:
        settings = self._node.settings
        # A simulation's clock runs at another rate than that of a sender outside it.
        is_dated = hasattr(message, "header") and not settings.use_sim_time
        stamp = seconds(message.header.stamp) if is_dated else 0.0
        self._on_command(Command(command_from_message(message, settings.robot.wheelbase), stamp))

    def diagnose(self) -> list[Diagnosis]:
        """Counting the ends of a topic costs far less than looking at them."""
        node, out = self._node, self._out.topic_name
        drivers = node.count_publishers(self._in.topic_name) if self._in else 0
        round_number = time.monotonic() // LOOK_PERIOD
        state = drivers, node.count_publishers(out), node.count_subscribers(out), round_number
        if state != self._sound:
            self._found = self._look()
            self._sound = state if all(each.level == OK for each in self._found) else ()
        return self._found

    def _look(self) -> list[Diagnosis]:
        node = self._node
        unheard = self.loop or unheard_publishers(node, self._in)
        publishers = [p.node_name for p in node.get_publishers_info_by_topic(self._out.topic_name)]
        level, message = OK, "only the arbiter publishes it"
        if len(publishers) - publishers.count("watchdog") > 1:
            others = sorted(set(publishers) - {node.get_name(), "watchdog"})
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
