"""Tells System 2 what the sensors have said, so that it need not listen to every judgment."""

from typing import Any

from system1_agent.srv import Evidence

from ...arbitration.arbiter import Arbiter
from ...arbitration.motion.free_ways import free_ways
from ...deliberation.deciders.trends import Trends
from ...vocabulary import Step
from ..base.agent_node import AgentNode
from ..base.messages import judgment_to_message


class RecentEvidence:
    def __init__(self, node: AgentNode, arbiter: Arbiter) -> None:
        self._node, self._arbiter, self._trends = node, arbiter, Trends()
        node.create_service(Evidence, "system1/evidence", self._serve)

    def follow(self, step: Step) -> None:
        for judgment in step.judgments:
            self._trends.take(judgment)

    def _serve(self, _: Any, response: Any) -> Any:
        response.lines, latest, _ = self._trends.summary(self._node.now())
        response.latest = list(map(judgment_to_message, latest))
        response.ways = free_ways(self._arbiter.evidence)
        return response
