"""Notices a second arbiter on another machine, where the lock of this one cannot reach."""

from __future__ import annotations

import math
import time
from collections import deque
from typing import Any

from system1_agent import msg

from ..base.agent_node import AgentNode, best_effort

HEARD_WITHIN = 1.0  # s; one that was killed stays in the graph for longer, but says nothing
FAULT = "a second arbiter runs in this namespace; end one, or give each robot its own namespace"


class SecondArbiter:
    def __init__(self, node: AgentNode, decisions: Any) -> None:
        self._node, self._decisions = node, decisions
        self._own: deque[Any] = deque(maxlen=500)
        self._heard_at = -math.inf
        self._subscription: Any = None

    def publish(self, decision: msg.Decision) -> None:
        self._own.append(decision.stamp)
        self._decisions.publish(decision)

    def fault(self) -> str:
        """Listens only while there may be one, since the arbiter would hear itself too."""
        topic = self._decisions.topic_name
        is_shared = self._node.count_publishers(topic) > 1
        if is_shared and self._subscription is None:
            self._subscription = self._node.listen(msg.Decision, topic, self._hear, best_effort(5))
        elif self._subscription and not is_shared:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
        return FAULT if time.monotonic() - self._heard_at < HEARD_WITHIN else ""

    def _hear(self, decision: msg.Decision) -> None:
        if decision.stamp not in reversed(self._own):
            self._heard_at = time.monotonic()
