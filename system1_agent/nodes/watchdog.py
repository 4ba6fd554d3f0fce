"""Stands in for a dead or frozen arbiter: it stops the base and hears the emergency stop."""

from __future__ import annotations

import math
import time

from rclpy.qos import QoSProfile
from std_msgs.msg import Bool

from system1_agent import msg

from ..arbitration.safety.interlocks import EMERGENCY_STOP
from ..vocabulary import Velocity
from .arbiter.command_topics import CommandOutput
from .base.agent_node import OK, WARN, AgentNode, Diagnosis, best_effort
from .base.process import run_nodes
from .startup.launch_folder import MISSED_ESTOP, UNWATCHED

PERIOD = 0.1
SILENT_TICKS, SILENT_TIME = 4, 0.35  # both, so that neither a paused nor a fast simulation counts
ZERO_TICKS = 10  # enough for the base to discover a new publisher
ANSWER_TIME = 0.3  # s in which the arbiter shows that it has heard an emergency stop


class WatchdogNode(AgentNode):
    """It works whatever its lifecycle state."""

    def __init__(self) -> None:
        super().__init__("watchdog")
        self._heard_at = self._pressed_at = math.inf
        self._is_latched = False
        self._ticks = self._zeros = 0
        self._output: CommandOutput | None = None
        self.create_subscription(
            msg.Decision, "system1/decision", self._on_decision, best_effort(5), raw=True
        )
        for qos in (best_effort(10), QoSProfile(depth=10)):
            self.create_subscription(Bool, "system1/estop", self._on_estop, qos)
        self.every(PERIOD, self._look, even_if_inactive=True)

    def diagnose(self) -> list[Diagnosis]:
        if self._ticks < SILENT_TICKS and self._heard_at < math.inf:
            return [Diagnosis("watchdog", OK, "it hears the arbiter")]
        is_late = self._heard_at < math.inf
        return [Diagnosis("watchdog", WARN if is_late else OK, "it is waiting for the arbiter")]

    def _on_decision(self, data: bytes) -> None:
        self._heard_at, self._ticks, self._zeros = time.monotonic(), 0, 0
        decisions = self.unpack(msg.Decision, "system1/decision", [data])
        self._is_latched = any(EMERGENCY_STOP in decision.latches for decision in decisions)
        if self.launch.has(UNWATCHED):
            self.launch.remove(UNWATCHED)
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
            self.launch.write(MISSED_ESTOP, True)
        if not is_down or self._zeros >= ZERO_TICKS:
            self._fall_silent()
            return
        if self._output is None:
            self.get_logger().warning("the arbiter is silent, so zero is sent to the base")
            # Made only now: while the arbiter runs, it is the one publisher of its topic.
            self._output = CommandOutput(self)
        self._output.send(Velocity())
        self._zeros += 1

    def _fall_silent(self) -> None:
        if self._output:
            self.destroy_publisher(self._output.publisher)
            self._output = None


if __name__ == "__main__":
    run_nodes(WatchdogNode)
