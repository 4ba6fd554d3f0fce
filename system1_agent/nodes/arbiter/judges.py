"""Where the arbiter's judgments come from: the light judges in its process, and other nodes.

While the robot rests, no reading can lower the command, so few need wake the process. They are
taken just before each step instead, which then knows all that it would have known.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from rclpy.qos import QoSProfile

from system1_agent import msg
from system1_agent.srv import Evidence

from ...arbitration.arbiter import Arbiter
from ...arbitration.motion.free_ways import free_ways
from ...deliberation.deciders.trends import Trends
from ...perception.sensor_type import type_of
from ...perception.stamps import Stamps
from ...ros_data.conversion import judgment_from_message
from ...vocabulary import Judgment, Step
from ..base.agent_node import OK, WARN, AgentNode, Diagnosis, best_effort
from ..base.messages import judgment_to_message
from ..base.wiring import unheard_publishers
from ..judges.light_judge import LightJudgeNode
from ..judges.resting_rate import RestingRate
from ..startup.processes import LIGHT_NODES


class Judges:
    def __init__(
        self, node: AgentNode, arbiter: Arbiter, take: Callable[[list[Judgment]], None]
    ) -> None:
        self._node, self._arbiter, self._take = node, arbiter, take
        self._resting, self._trends = RestingRate(), Trends()
        self.are_resting = self._is_catching_up = False
        self.light_nodes: list[LightJudgeNode] = []
        self._node_of = {name: type_of(each).node for name, each in node.settings.sensors.items()}
        self._strangers: set[str] = set()
        self._stamps: dict[str, Stamps] = {}
        topics = {node.resolve_topic_name("system1/judgments"): best_effort(100)}
        for name, sensor in node.settings.sensors.items():
            if not self._node_of[name]:
                self._stamps[name] = Stamps(sensor.latency)
                qos = best_effort(10) if sensor.qos == "best_effort" else QoSProfile(depth=10)
                topics.setdefault(node.resolve_topic_name(sensor.topic), qos)
        self._subscriptions = [
            node.listen(msg.Judgment, topic, self._on_judgments, qos, together=True)
            for topic, qos in topics.items()
        ]
        node.create_service(Evidence, "system1/evidence", self._tell_evidence)

    def make_light_nodes(self) -> Iterator[AgentNode]:
        for name in LIGHT_NODES:
            if name in self._node_of.values():
                self.light_nodes.append(node := LightJudgeNode(name, self._on_light, self._resting))
                for judge in node.judges.values():
                    judge.locate = lambda: self._arbiter.evidence.tracker.pose[:2]
                yield node

    def before_step(self) -> None:
        # So many readings may wait that they bring about a step of their own.
        if self.are_resting and not self._is_catching_up:
            self._is_catching_up = True
            for node in (self._node, *self.light_nodes):
                node.polling.catch_up()
            self._is_catching_up = False

    def follow(self, step: Step) -> None:
        self._resting.follow(step.decision.time, step.decision, None)
        self.set_resting(self._resting.rests(step.decision.time))
        for judgment in step.judgments:
            self._trends.take(judgment)

    def set_resting(self, are_resting: bool) -> None:
        if are_resting != self.are_resting:
            self.are_resting = are_resting
            for node in (self._node, *self.light_nodes):
                node.polling.turn(on=are_resting)

    def diagnose(self) -> Diagnosis:
        faults = [why for s in self._subscriptions if (why := unheard_publishers(self._node, s))]
        faults += [f"{name!r} is no sensor in the robot file" for name in sorted(self._strangers)]
        self._strangers.clear()
        return Diagnosis("judgments", WARN if faults else OK, "; ".join(faults) or "all are heard")

    def _on_light(self, judgment: Judgment) -> None:
        if self._node.active:
            self._take([judgment])

    def _on_judgments(self, waiting: list[msg.Judgment]) -> None:
        """All in one step, so that many sensors cost few more decisions than one."""
        others = (each for each in waiting if self._node_of.get(each.sensor) not in LIGHT_NODES)
        self._take(list(filter(None, map(self._judgment, others))))

    def _judgment(self, message: msg.Judgment) -> Judgment | None:
        if message.sensor not in self._node_of:
            if len(self._strangers) < 10:
                self._strangers.add(message.sensor[:40])
            return None
        judgment = judgment_from_message(message)
        if stamps := self._stamps.get(judgment.sensor):
            captured = stamps.captured(self._node.now(), judgment.captured)
            if captured is None:
                return None
            warning = judgment.warning or stamps.warning
            judgment = replace(judgment, captured=captured, warning=warning)
        return judgment

    def _tell_evidence(self, _: Any, response: Any) -> Any:
        """So that System 2 need not listen to every judgment."""
        response.lines, latest, _ = self._trends.summary(self._node.now())
        response.latest = list(map(judgment_to_message, latest))
        response.ways = free_ways(self._arbiter.evidence)
        return response
