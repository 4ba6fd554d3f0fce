"""Stands in for an arbiter that is dead, frozen or not up: it stops the base, and hears stops."""

from __future__ import annotations

import math
import os
import time

from rclpy.qos import QoSProfile
from std_msgs.msg import Bool

from system1_agent import msg

from ..arbitration.safety.interlocks import EMERGENCY_STOP, TOLD_TO_STOP
from ..recording.latch_file import LatchFile
from ..recording.storage import storage_folder
from ..vocabulary import Move, Velocity
from .arbiter.command_topics import SILENT_TIME, CommandOutput
from .arbiter.restarts import MISSED, with_stops
from .base.agent_node import OK, WARN, AgentNode, Diagnosis, best_effort
from .base.process import run_nodes
from .startup.launch_folder import UNWATCHED
from .startup.processes import ITSELF

PERIOD = 0.1
SILENT_TICKS = 4  # besides SILENT_TIME, so that neither a paused nor a fast simulation counts
ANSWER_TIME = 0.3  # s in which the arbiter shows that it has heard a stop
LAST_ZEROS = 4  # one each period, since the base must first discover their publisher
MOST_LAST_ZEROS = 45  # since a lost announcement is repeated only after 3 s
FROZEN_AFTER = 2  # s


class WatchdogNode(AgentNode):
    """It works whatever its lifecycle state."""

    def __init__(self) -> None:
        super().__init__("watchdog")
        self._heard_at, self._ticks = -math.inf, SILENT_TICKS
        self._decision: list[bytes] = []  # the newest, which is read only when a stop is heard
        self._unanswered: dict[str, float] = {}  # when each kind of stop was heard
        # There only while the arbiter is silent, which otherwise is the one publisher of its topic.
        self._output: CommandOutput | None = None
        self._has_stopped = False
        self.create_subscription(
            msg.Decision, "system1/decision", self._on_decision, best_effort(5), raw=True
        )
        for qos in (best_effort(10), QoSProfile(depth=10)):
            self.create_subscription(Bool, "system1/estop", self._on_estop, qos)
        self.create_subscription(msg.Order, "system1/orders", self._on_order, 50)
        self.every(PERIOD, self._look, even_if_inactive=True)

    def diagnose(self) -> list[Diagnosis]:
        if self._ticks < SILENT_TICKS:
            return [Diagnosis("watchdog", OK, "it hears the arbiter")]
        is_late = self._heard_at > -math.inf
        return [Diagnosis("watchdog", WARN if is_late else OK, "it is waiting for the arbiter")]

    def close(self) -> None:
        """The launch may be ending with an arbiter that can neither send a zero nor save a stop."""
        output = self._output or CommandOutput(self)
        supervisor = self.launch.ready_pid(ITSELF)
        for count in range(MOST_LAST_ZEROS):
            # Without a supervisor nobody thaws the arbiter, so these zeros may be the only ones.
            # One that is being killed stays our parent until the last of its threads has gone.
            is_orphan = supervisor not in (0, os.getppid())
            if count >= LAST_ZEROS and not (is_orphan and output.owes_zero()):
                break
            output.send(Velocity())
            time.sleep(PERIOD)
        output.send_last_zero()
        if missed := tuple(filter(self.launch.has, MISSED)):
            file = LatchFile(storage_folder(self.settings, self.get_namespace()))
            file.save(with_stops(file.load(), missed))
            file.close()

    def _on_decision(self, data: bytes) -> None:
        self._heard_at, self._ticks, self._has_stopped = time.monotonic(), 0, False
        self._decision = [data]
        if self.launch.has(UNWATCHED):
            self.launch.remove(UNWATCHED)
        if EMERGENCY_STOP in self._unanswered and self._is_latched():
            del self._unanswered[EMERGENCY_STOP]
        # An arbiter that still speaks takes its orders itself, and may since have been resumed.
        if self._heard_at - self._unanswered.get(TOLD_TO_STOP, math.inf) > PERIOD / 2:
            del self._unanswered[TOLD_TO_STOP]
        self._fall_silent()

    def _is_latched(self) -> bool:
        heard = self.deserialise(msg.Decision, "system1/decision", self._decision)
        return any(EMERGENCY_STOP in decision.latches for decision in heard)

    def _on_estop(self, message: Bool) -> None:
        if message.data and not self._is_latched():
            self._unanswered.setdefault(EMERGENCY_STOP, time.monotonic())

    def _on_order(self, order: msg.Order) -> None:
        if order.move == Move.STOP:
            self._unanswered.setdefault(TOLD_TO_STOP, time.monotonic())

    def _look(self) -> None:
        now, self._ticks = time.monotonic(), self._ticks + 1
        is_down = self._ticks >= SILENT_TICKS and now - self._heard_at >= SILENT_TIME
        for name, heard in list(self._unanswered.items()):
            if is_down or (name == EMERGENCY_STOP and now - heard >= ANSWER_TIME):
                del self._unanswered[name]
                self.launch.write(name, True)
        if not is_down or self._has_stopped:
            return
        if self._output is None:
            self._output = CommandOutput(self)
            if self._heard_at > -math.inf:
                self.get_logger().warning("the arbiter is silent, so zero is sent to the base")
        self._output.send(Velocity())
        if not self._output.owes_zero():
            self._has_stopped = True
            self._fall_silent()

    def _fall_silent(self) -> None:
        if self._output:
            self.destroy_publisher(self._output.publisher)
            self._output = None


if __name__ == "__main__":
    run_nodes(WatchdogNode, frozen_after=FROZEN_AFTER)
