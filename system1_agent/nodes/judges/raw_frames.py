"""Hears large messages both best effort and reliably, since neither way will do alone.

With Fast DDS, best effort loses many frames that overflow its default buffers, and a reliable
reader can starve after another was killed. The judge drops the second copy of a frame. But taking
that costs a millisecond, so best effort stands by for as long as the reliable reader is served.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from rclpy.qos import ReliabilityPolicy

from ..base.agent_node import AgentNode

STEADY_FOR = 2.0  # s without a gap, after which one reader will do
GAP = 0.5  # of the sensor's timeout


class BothWays:
    def __init__(
        self,
        node: AgentNode,
        best_effort: Any,
        timeout: float,
        subscribe_reliably: Callable[[Callable[[], None]], Any],
        unsubscribe: Callable[[Any], None],
    ) -> None:
        """`subscribe_reliably` is given a function to call for each message."""
        self._node, self._best_effort, self._gap = node, best_effort, GAP * timeout
        self._subscribe, self._unsubscribe = subscribe_reliably, unsubscribe
        self._reliable: Any = None
        self._heard_at = self._steady_since = -math.inf

    def match(self) -> None:
        """Listens reliably only while every publisher allows it."""
        publishers = self._node.get_publishers_info_by_topic(self._best_effort.topic_name)
        if {each.qos_profile.reliability for each in publishers} == {ReliabilityPolicy.RELIABLE}:
            self._reliable = self._reliable or self._subscribe(self._hear)
        elif self._reliable:
            self._unsubscribe(self._reliable)
            self._reliable, self._heard_at = None, -math.inf

    def watch(self) -> None:
        """Call this several times within the sensor's timeout."""
        is_served = 0 <= self._node.now() - self._heard_at < self._gap
        is_steady = is_served and self._heard_at - self._steady_since > STEADY_FOR
        self._node.polling.set_standby(self._best_effort, is_steady)

    def _hear(self) -> None:
        now = self._node.now()
        if not 0 <= now - self._heard_at < self._gap:
            self._steady_since = now
        self._heard_at = now
