"""The arbiter's node: the last thing before the base."""

from __future__ import annotations

import math
from collections.abc import Iterator
from time import perf_counter
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool

from ...arbitration.arbiter import Arbiter
from ...arbitration.safety.envelope import TICK
from ...recording.storage import make_private, storage_folder
from ...recording.trace.writer import TraceWriter
from ...ros_data.conversion import battery_from_message
from ...step_timing import WaitingInputs
from ...vocabulary import (
    Change,
    Command,
    Decision,
    Docking,
    EmergencyStop,
    Input,
    InputError,
    Judgment,
    Odometry,
    Override,
    Step,
    Velocity,
    WiringFault,
)
from ..base.agent_node import OK, WARN, AgentNode, Diagnosis, best_effort
from ..base.intake import CATCHING_UP
from ..base.message_types import battery_source
from ..base.odometry import listen_to_odometry
from ..startup.launch_folder import claim
from .announcer import Announcer
from .command_topics import SILENT_TIME, CommandTopics
from .health import diagnose_arbiter
from .judges import Judges
from .orders import Orders
from .requests import Requests
from .restarts import Restarts
from .status import Status
from .visualization import Visualization
from .zones import Zones

DECISION_PERIOD = 0.1
PAUSE, SHORT_BACKLOG = 0.25, 0.15  # s without a decision, and s for what has waited to be read


class ArbiterNode(AgentNode):
    def __init__(self) -> None:
        super().__init__("arbiter")
        self._lock = claim("arbiter", self.get_namespace())
        self._arbiter = Arbiter(self.settings)
        folder = storage_folder(self.settings, self.get_namespace())
        make_private(folder)
        self._restarts = Restarts(folder, self.launch)
        self._latch_file = self._restarts.latch_file
        is_traced = self.settings.storage.trace
        self._trace = TraceWriter(folder / "traces", self._arbiter) if is_traced else None
        self._commands = CommandTopics(self, self._if_fresh)
        self._requests = Requests(self, self._step)
        self._announcer = Announcer(self, self._arbiter.decision)
        self.judges = Judges(self, self._arbiter, self._take)
        Visualization(self, self._arbiter)

        self._wiring_fault = self._commands.loop
        self._waiting = WaitingInputs(self.settings)
        for item in (*self._restarts.at_start(), WiringFault(self._wiring_fault)):
            self._waiting.add(item)
        self._sent, self._sent_at = Velocity(), -math.inf
        self._status, announce = Status(self._arbiter), self._announcer.announce
        self._orders = Orders(self, self._step, announce, self._status, self._latch_file)
        Zones(self, folder, self._waiting.add, announce)
        self._connect()
        self._told_at = self._handed_over_at = self._stalled_at = self._paused_at = -math.inf
        self._ticker = self.every(TICK, self._step)

    def _connect(self) -> None:
        # One press must not be lost, whatever its publisher's QoS, nor while the node is inactive.
        for qos in (best_effort(10), QoSProfile(depth=10)):
            self._estop = self.create_subscription(Bool, "system1/estop", self._on_estop, qos)
        self.listen(
            Bool, "system1/override", lambda m: self._if_fresh(Override(m.data)), best_effort(5)
        )
        self.listen(
            Bool, "system1/docking", lambda m: self._if_fresh(Docking(m.data)), best_effort(5)
        )
        self.listen(*battery_source(self.settings), self._on_battery, best_effort(1))
        listen_to_odometry(self, self._on_odometry)

    def start(self) -> None:
        self._step()

    def stop(self) -> None:
        self._commands.output.send_last_zero()
        self.judges.set_resting(False)
        self._pace()

    def close(self) -> None:
        self._latch_file.close()
        if self._trace:
            self._trace.close()

    def apply(self, values: dict[str, Any]) -> None:
        if any(name.endswith(".model") for name in values):
            raise InputError("set a model on the node that judges with it, such as camera_judge")
        self.settings = self.settings.changed_while_running(values)
        self._waiting.configure(self.settings)
        self._step(Change(values))

    def diagnose(self) -> Iterator[Diagnosis]:
        self._hear_kept_estop()
        self._latch_file.retry()
        wiring_fault = self._commands.loop or self._restarts.fault or self._announcer.rival()
        if wiring_fault != self._wiring_fault:
            self._wiring_fault = wiring_fault
            self._waiting.add(WiringFault(wiring_fault))
        yield from diagnose_arbiter(self._arbiter)
        yield from self._commands.diagnose()
        yield from self._requests.diagnose()
        fault = self._latch_file.fault or (self._trace.fault if self._trace else "")
        yield Diagnosis(
            "storage", WARN if fault else OK, fault or str(self._latch_file.path.parent)
        )
        yield self.judges.diagnose()

    def _if_fresh(self, given: Input) -> None:
        """A command has no stamp to tell that it waited through a freeze."""
        if not self.intake.is_catching_up:
            self._step(given)

    def _pace(self) -> None:
        """A resting robot needs only the steps whose decisions are published."""
        period = DECISION_PERIOD if self.judges.are_resting else TICK
        self._ticker.timer_period_ns = round(period * 1e9)
        self._ticker.reset()

    def _is_due(self, now: float) -> bool:
        early = TICK / 2 if self.judges.are_resting else 0.0  # or jitter would cost a whole tick
        return not 0 <= now - self._told_at < DECISION_PERIOD - early

    def _step(self, *given: Input) -> Step:
        self.judges.before_step()
        now = self.now()
        inputs = [*self._waiting.take(), *self._restarts.news(), *given]
        is_judged = self.active and bool(given) and isinstance(given[0], Judgment)
        began, before = perf_counter(), self._sent
        step = self._arbiter.step(now, inputs, self._brake if is_judged else None)
        took = perf_counter() - began
        if self.active:
            # The command goes first. Everything below it can wait.
            self._send(step.decision, given, has_braked=self._sent is not before)
            if self._tell(step) and given and self.judges.are_resting:
                self._ticker.reset()
            self._requests.follow(step)
            were_resting = self.judges.are_resting
            self.judges.follow(step)
            if self.judges.are_resting != were_resting:
                self._pace()
        self._status.follow(step.decision)
        self._restarts.keep_latches(self._arbiter)
        self._orders.report(*step.reports)
        if not 0 <= now - self._handed_over_at < TICK / 2:
            self._handed_over_at = now
            self._restarts.keep_handover(self._arbiter)
        if self._trace:
            self._trace.write(now, inputs, step, took)
        return step

    def _is_held(self) -> bool:
        """The watchdog's zero stands until a stall's backlog is read, and as the launch ends."""
        return 0 <= self._since_stall() < CATCHING_UP or bool(self.ending)

    def _brake(self, velocity: Velocity) -> None:
        if velocity.speed < self._sent.speed and not self._is_held():
            self._commands.output.send(velocity)
            self._sent = velocity

    def _send(self, decision: Decision, given: tuple[Input, ...], *, has_braked: bool) -> None:
        sent, last = Velocity() if self._is_held() else decision.sent, self._sent
        is_lower = sent.speed < last.speed or abs(sent.turn) < abs(last.turn)
        is_tick = not given and not 0 <= decision.time - self._sent_at < TICK / 2
        is_answer = bool(given) and isinstance(given[0], Command)
        is_silent = decision.silent and not (is_tick and self._commands.output.owes_zero())
        if is_lower or has_braked or (not is_silent and (is_answer or is_tick)):
            # A watchdog that has just started sends zero even during a pause.
            has_paused = 0 <= self.now() - self._paused_at < SHORT_BACKLOG and not sent.is_zero
            if sent != last or not (has_braked or has_paused):
                self._commands.output.send(sent)
            self._sent, self._sent_at = sent, decision.time
            # So that a driver at 20 Hz or more needs no ticks between its commands.
            if given and not self.judges.are_resting:
                self._ticker.reset()

    def _since_stall(self) -> float:
        now = self.now()
        # A simulation's clock shows zero until its first tick.
        silence = now - self._told_at if self._told_at > 0 else 0.0
        if silence >= PAUSE:
            self._paused_at = now
        if silence >= SILENT_TIME:
            self._stalled_at = now
        return now - self._stalled_at

    def _tell(self, step: Step) -> bool:
        """Whether the decision was published."""
        decision, interlocks, announcer = step.decision, self._arbiter.interlocks, self._announcer
        has_stopped = self._orders.count(interlocks)
        if is_told := has_stopped or self._is_due(decision.time) or announcer.is_news(decision):
            age = self._orders.last_stop_age
            announcer.tell(decision, last_stop=interlocks.stop.number, last_stop_age=age)
            self._since_stall()  # one within this step would be missed by the next
            self._told_at = decision.time
        announcer.log(decision, step.events)
        return is_told

    def _take(self, judgments: list[Judgment]) -> None:
        if not self._waiting.hold(judgments, self._arbiter.decision):
            self._step(*judgments)

    def _on_odometry(self, odometry: Odometry) -> None:
        self._waiting.add(odometry)
        for node in self.judges.light_nodes:
            node.take_odometry(odometry)

    def _on_estop(self, message: Bool) -> None:
        self._step(EmergencyStop(message.data))

    def _hear_kept_estop(self) -> None:
        """A publisher that keeps its last message tells a new arbiter only if asked in kind."""
        kept = DurabilityPolicy.TRANSIENT_LOCAL
        buttons = [p.qos_profile for p in self.get_publishers_info_by_topic(self._estop.topic_name)]
        keeping = [each for each in buttons if each.durability == kept]
        self._restarts.keep_button(
            len(keeping) < len(buttons) and not self.settings.estop.heartbeat
        )
        if keeping and self._estop.qos_profile.durability != kept:
            qos = QoSProfile(depth=1, durability=kept, reliability=keeping[0].reliability)
            self._estop = self.create_subscription(Bool, "system1/estop", self._on_estop, qos)

    def _on_battery(self, message: Any) -> None:
        self._step(battery_from_message(message, self.settings.battery.volts))
