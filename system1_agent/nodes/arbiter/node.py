"""The arbiter's node: the last thing before the base."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool

from system1_agent import msg

from ...arbitration.arbiter import Arbiter
from ...arbitration.safety.envelope import TICK
from ...deliberation.text import shorten
from ...perception.sensor_type import type_of
from ...perception.stamps import Stamps
from ...recording.storage import make_private, storage_folder
from ...recording.trace.writer import TraceWriter
from ...ros_data import conversion
from ...ros_data.conversion import battery_from_message
from ...step_timing import WaitingInputs
from ...vocabulary import (
    Change,
    Command,
    Decision,
    Docking,
    EmergencyStop,
    Event,
    Input,
    InputError,
    Judgment,
    Override,
    Step,
    Velocity,
    WiringFault,
)
from ..base import messages
from ..base.agent_node import OK, WARN, AgentNode, Diagnosis, best_effort
from ..base.intake import CATCHING_UP
from ..base.message_types import battery_source
from ..base.odometry import listen_to_odometry
from ..base.polling import Polled
from ..base.wiring import unheard_publishers
from ..judges.judge_node import JudgeNode
from ..judges.light_judge import light_judges
from ..startup.launch_folder import claim
from ..startup.processes import LIGHT_NODES
from .command_topics import SILENT_TIME, CommandTopics
from .health import diagnose_arbiter
from .orders import Orders
from .recent_evidence import RecentEvidence
from .requests import Requests
from .restarts import Restarts
from .resting import Resting
from .second_arbiter import SecondArbiter
from .status import Status
from .visualization import Visualization
from .zones import Zones

DECISION_PERIOD = 0.1
LOG_PERIOD = 0.5  # s between lines, so that a decision that flickers cannot flood the log
LONGEST_LINE = 600
FROZEN_AFTER = 5  # s


class ArbiterNode(AgentNode):
    def __init__(self) -> None:
        super().__init__("arbiter")
        self._lock = claim("arbiter", self.get_namespace())
        self._arbiter = Arbiter(self.settings)
        self._resting = Resting(self.polling)
        self._light_nodes: list[JudgeNode] = []
        folder = storage_folder(self.settings, self.get_namespace())
        make_private(folder)
        self._restarts = Restarts(folder, self.launch)
        self._latch_file = self._restarts.latch_file
        is_traced = self.settings.storage.trace
        self._trace = TraceWriter(folder / "traces", self._arbiter) if is_traced else None
        self._commands = CommandTopics(self, self._if_fresh)
        self._requests = Requests(self, self._step)
        self._decisions = SecondArbiter(
            self, self.create_publisher(msg.Decision, "system1/decision", 10)
        )
        self._events = self.create_publisher(msg.Event, "system1/events", 50)
        Visualization(self, self._arbiter)

        self._wiring_fault = self._commands.loop
        self._waiting = WaitingInputs(self.settings)
        for item in (*self._restarts.at_start(), WiringFault(self._wiring_fault)):
            self._waiting.add(item)
        self._sent, self._sent_at = Velocity(), -math.inf
        self._told = self._logged = replace(self._arbiter.decision, time=-math.inf)
        self._status, self._recent = Status(self._arbiter), RecentEvidence(self, self._arbiter)
        self._orders = Orders(self, self._step, self._announce, self._status, self._latch_file)
        Zones(self, folder, self._waiting.add, self._acknowledge_zones)
        self._connect()
        self._handed_over_at = self._stalled_at = -math.inf
        self._ticker = self.every(TICK, self._step)

    def _connect(self) -> None:
        external = {n: s for n, s in self.settings.sensors.items() if not type_of(s).node}
        self._stamps = {name: Stamps(sensor.latency) for name, sensor in external.items()}
        topics = {self.resolve_topic_name("system1/judgments"): best_effort(100)}
        for sensor in external.values():
            qos = best_effort(10) if sensor.qos == "best_effort" else QoSProfile(depth=10)
            topics.setdefault(self.resolve_topic_name(sensor.topic), qos)
        self._heard = [
            self.listen(msg.Judgment, topic, self._on_judgments, qos, together=True)
            for topic, qos in topics.items()
        ]
        self._strangers: set[str] = set()
        sensors = self.settings.sensors.items()
        self._judged_here = {n for n, sensor in sensors if type_of(sensor).node in LIGHT_NODES}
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
        listen_to_odometry(self, self._waiting.add, Polled.AT_REST)

    def light_judges(self) -> Iterator[AgentNode]:
        """The nodes that share its process."""
        for node in light_judges(self.settings, self._take_light):
            self._resting.pollings.append(node.polling)
            self._light_nodes.append(node)
            yield node

    def start(self) -> None:
        self._step()

    def stop(self) -> None:
        self._commands.output.send_last_zero()
        self._resting.end()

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
        wiring_fault = self._commands.loop or self._restarts.fault or self._decisions.fault()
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
        unheard = [why for heard in self._heard if (why := unheard_publishers(self, heard))]
        unheard += [f"{name!r} is no sensor in the robot file" for name in sorted(self._strangers)]
        yield Diagnosis("judgments", WARN if unheard else OK, "; ".join(unheard) or "all are heard")
        self._strangers.clear()

    def _if_fresh(self, given: Input) -> None:
        """A command has no stamp to tell that it waited through a freeze."""
        if not self.intake.is_catching_up:
            self._step(given)

    def _step(self, *given: Input) -> Step:
        self._resting.before_step()
        now = self.now()
        inputs = [*self._waiting.take(), *self._restarts.news(), *given]
        began = perf_counter()
        step = self._arbiter.step(now, inputs)
        took = perf_counter() - began
        if self.active:
            # The command goes first. Everything below it can wait.
            self._send(step.decision, given)
            self._tell(step)
            self._requests.follow(step)
            self._resting.follow(step.decision)
            for judge in (each for node in self._light_nodes for each in node.judges.values()):
                judge.follow(step.decision, ())
        self._status.follow(step.decision)
        self._recent.follow(step)
        self._restarts.keep_latches(self._arbiter)
        self._orders.report(*step.reports)
        if not 0 <= now - self._handed_over_at < TICK / 2:
            self._handed_over_at = now
            self._restarts.keep_handover(self._arbiter)
        if self._trace:
            self._trace.write(now, inputs, step, took)
        return step

    def _send(self, decision: Decision, given: tuple[Input, ...]) -> None:
        # The watchdog's zero stands until a stall's backlog has been read, and as the launch ends.
        is_held = 0 <= self._since_stall() < CATCHING_UP or self.ending
        sent = Velocity() if is_held else decision.sent
        last = self._sent
        is_lower = sent.speed < last.speed or abs(sent.turn) < abs(last.turn)
        is_tick = not given and not 0 <= decision.time - self._sent_at < TICK / 2
        is_answer = bool(given) and isinstance(given[0], Command)
        is_silent = decision.silent and not (is_tick and self._commands.output.owes_zero())
        if is_lower or (not is_silent and (is_answer or is_tick)):
            self._commands.output.send(sent)
            self._sent, self._sent_at = sent, decision.time
            if given:  # so that a driver at 20 Hz or more needs no ticks between its commands
                self._ticker.reset()

    def _since_stall(self) -> float:
        now = self.now()
        # A simulation's clock shows zero until its first tick.
        if self._told.time > 0 and now - self._told.time >= SILENT_TIME:
            self._stalled_at = now
        return now - self._stalled_at

    def _tell(self, step: Step) -> None:
        decision = step.decision
        is_due = not 0 <= decision.time - self._told.time < DECISION_PERIOD
        interlocks = self._arbiter.interlocks
        if self._orders.count(interlocks) or is_due or _gist(decision) != _gist(self._told):
            message = messages.decision_to_message(decision)
            message.last_stop = interlocks.stop.number
            message.last_stop_age = self._orders.last_stop_age
            self._decisions.publish(message)
            self._since_stall()  # one within this step would be missed by the next
            self._told = decision
        may_log = not 0 <= decision.time - self._logged.time < LOG_PERIOD
        if may_log and decision.rule != "ramp" and _gist(decision) != _gist(self._logged):
            self.get_logger().info(shorten(str(decision), LONGEST_LINE))
            self._logged = decision
        for event in step.events:
            self._events.publish(messages.event_to_message(event))
            line = f"{event.name}: {event.detail}".removesuffix(": ")
            self.get_logger().info(shorten(line, LONGEST_LINE))

    def _on_judgments(self, waiting: list[msg.Judgment]) -> None:
        """All in one step, so that many sensors cost few more decisions than one."""
        others = (each for each in waiting if each.sensor not in self._judged_here)
        self._take(list(filter(None, map(self._judgment, others))))

    def _take_light(self, judgment: Judgment) -> None:
        if self.active:
            self._take([judgment])

    def _take(self, judgments: list[Judgment]) -> None:
        if not self._waiting.hold(judgments, self._arbiter.decision):
            self._step(*judgments)

    def _judgment(self, message: msg.Judgment) -> Judgment | None:
        judgment = conversion.judgment_from_message(message)
        if judgment.sensor not in self.settings.sensors:
            if len(self._strangers) < 10:
                self._strangers.add(judgment.sensor[:40])
            return None
        if stamps := self._stamps.get(judgment.sensor):
            captured = stamps.captured(self.now(), judgment.captured)
            if captured is None:
                return None
            warning = judgment.warning or stamps.warning
            judgment = replace(judgment, captured=captured, warning=warning)
        return judgment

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

    def _acknowledge_zones(self) -> None:
        self._announce("zones_changed", "the arbiter enforces the new keep-out mask")

    def _announce(self, name: str, detail: str) -> None:
        event = Event(self.now(), name, detail[:LONGEST_LINE])
        self._events.publish(messages.event_to_message(event))

    def _on_battery(self, message: Any) -> None:
        self._step(battery_from_message(message, self.settings.battery.volts))


def _gist(decision: Decision) -> tuple[object, ...]:
    d = decision
    return (
        d.action,
        d.rule,
        d.sensor,
        d.manoeuvre,
        d.agent,
        d.mode,
        d.state,
        d.overridden,
        d.latches,
    )
