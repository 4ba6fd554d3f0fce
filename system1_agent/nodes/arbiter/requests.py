"""What the arbiter asks of other nodes, without ever waiting for the answer."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.action import ActionClient
from std_srvs.srv import Trigger

from system1_agent import msg
from system1_agent.action import Deliberate

from ...vocabulary import Case, InputError, Step, Verdict
from ..base.agent_node import OK, WARN, AgentNode, Diagnosis
from ..base.records import from_message, to_message


class Requests:
    def __init__(self, node: AgentNode, on_verdict: Callable[[Verdict], object]) -> None:
        self._node, self._on_verdict = node, on_verdict
        self._escalation = ActionClient(node, Deliberate, "system1/deliberate")
        self._outcomes = node.create_publisher(msg.Outcome, "system1/outcomes", 50)
        self._latest_outcomes: deque[msg.Outcome] = deque(maxlen=4)
        self._open_id = ""
        self._unsent: Case | None = None
        self._goal: Any = None
        services = {rule.service for rule in node.settings.rules.values() if rule.service}
        self._triggers = {name: node.create_client(Trigger, name) for name in services}
        self._failures: dict[str, str] = {}

    def follow(self, step: Step) -> None:
        for outcome in step.outcomes:
            self._latest_outcomes.append(to_message(msg.Outcome, outcome, stamp=outcome.time))
            self._outcomes.publish(self._latest_outcomes[-1])
        if self._open_id in step.withdrawn:
            if self._goal:
                self._goal.cancel_goal_async()
            self._open_id, self._unsent, self._goal = "", None, None
        for case in step.cases:
            self._open_id, self._unsent, self._goal = case.id, case, None
        if self._unsent and self._escalation.server_is_ready():
            goal = Deliberate.Goal(
                situation=to_message(msg.Case, self._unsent), outcomes=list(self._latest_outcomes)
            )
            sent = self._escalation.send_goal_async(goal)
            sent.add_done_callback(partial(self._on_accepted, self._open_id))
            self._unsent = None
        for service in step.calls:
            self._call(service)

    def diagnose(self) -> list[Diagnosis]:
        is_there = self._escalation.server_is_ready()
        message = "connected" if is_there else "system1/deliberate has no server, so cases wait"
        return [
            Diagnosis("escalation", OK if is_there else WARN, message),
            *(
                Diagnosis(s, WARN if why else OK, why or "called")
                for s, why in self._failures.items()
            ),
        ]

    def _on_accepted(self, case_id: str, future: Any) -> None:
        goal = future.result()
        if not goal.accepted:
            return
        if case_id == self._open_id:
            self._goal = goal
            goal.get_result_async().add_done_callback(self._on_result)
        else:
            goal.cancel_goal_async()

    def _on_result(self, future: Any) -> None:
        try:
            verdict = from_message(Verdict, future.result().result.verdict)
        except InputError:
            return  # a cancelled goal has none
        if self._node.active:
            self._on_verdict(verdict)

    def _call(self, service: str) -> None:
        def on_answer(future: Any) -> None:
            answer = future.result()
            self._failures[service] = "" if answer.success else f"it failed: {answer.message}"

        if self._triggers[service].service_is_ready():
            self._triggers[service].call_async(Trigger.Request()).add_done_callback(on_answer)
        else:
            self._failures[service] = "a rule called it, and it has no server"
