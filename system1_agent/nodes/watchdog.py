"""Stands in for an arbiter that has died or frozen: it stops the base and hears the emergency stop.

It rides in the process of the light judges, and has one of its own on a robot without them.
"""

from __future__ import annotations

import math
import time

from rclpy.qos import QoSProfile
from std_msgs.msg import Bool

from system1_agent import msg

from ..arbitration.safety.interlocks import EMERGENCY_STOP
from ..vocabulary import Velocity
from .arbiter.command_topics import CommandOutput
from .base.agent_node import OK, WARN, AgentNode, Diagnosis, best_effort, run_nodes
from .startup.launch_folder import MISSED_ESTOP

PERIOD = 0.1
SILENT_TICKS, SILENT_TIME = 4, 0.35  # both, so that neither a paused nor a fast simulation counts
ZERO_TICKS = 10  # enough for the base to discover a new publisher
ANSWER_TIME = 0.3  # s in which the arbiter shows that it has heard an emergency stop


class Watchdog:
    """It works whatever its node's lifecycle state."""

    def __init__(self, node: AgentNode) -> None:
        self._node = node
        self._heard_at = self._pressed_at = math.inf
        self._is_latched = False
        self._ticks = self._zeros = 0
        self._output: CommandOutput | None = None
        node.create_subscription(
            msg.Decision, "system1/decision", self._on_decision, best_effort(5)
        )
        for qos in (best_effort(10), QoSProfile(depth=10)):
            node.create_subscription(Bool, "system1/estop", self._on_estop, qos)
        node.every(PERIOD, self._look, even_if_inactive=True)

    def diagnose(self) -> list[Diagnosis]:
        if self._ticks < SILENT_TICKS and self._heard_at < math.inf:
            return [Diagnosis("watchdog", OK, "it hears the arbiter")]
        is_late = self._heard_at < math.inf
        return [Diagnosis("watchdog", WARN if is_late else OK, "it is waiting for the arbiter")]

    def _on_decision(self, decision: msg.Decision) -> None:
        self._heard_at, self._ticks, self._zeros = time.monotonic(), 0, 0
        self._is_latched = EMERGENCY_STOP in decision.latches
        if self._is_latched:
            self._pressed_at = math.inf
        self._fall_silent()

    def _on_estop(self, message: Bool) -> None:
        if message.data and not self._is_latched:
            self._pressed_at = min(self._pressed_at, time.monotonic())

    def _look(self) -> None:
        now, self._ticks = time.monotonic(), self._ticks + 1
        is_down = self._ticks >= SILENT_TICKS and now - self._heard_at >= SILENT_TIME
        if now - self._pressed_at >= (0.0 if is_down else ANSWER_TIME):
            self._pressed_at = math.inf
            self._node.launch.write(MISSED_ESTOP, True)
        if not is_down or self._zeros >= ZERO_TICKS:
            self._fall_silent()
            return
        if self._output is None:
            self._node.get_logger().warning("the arbiter is silent, so zero is sent to the base")
            # Made only now: while the arbiter runs, it is the one publisher of its topic.
            self._output = CommandOutput(self._node)
        self._output.send(Velocity())
        self._zeros += 1

    def _fall_silent(self) -> None:
        if self._output:
            self._node.destroy_publisher(self._output.publisher)
            self._output = None


class WatchdogNode(AgentNode):
    def __init__(self) -> None:
        super().__init__("watchdog")
        self._watchdog = Watchdog(self)

    def diagnose(self) -> list[Diagnosis]:
        return self._watchdog.diagnose()


if __name__ == "__main__":
    run_nodes(WatchdogNode)
