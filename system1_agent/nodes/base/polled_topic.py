"""A topic that wakes nobody: its messages stay with the middleware until they are asked for."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node

from .agent_node import best_effort
from .polling import take_waiting


class _NeverReady(MutuallyExclusiveCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class PolledTopic:
    """For a node on the SingleThreadedExecutor, to which each waking costs half a millisecond.

    Ask from one thread only.
    """

    def __init__(self, node: Node, kind: type, topic: str, depth: int = 1) -> None:
        self._newest: tuple[float, Any] = (0.0, None)
        self._subscription = node.create_subscription(
            kind, topic, lambda _: None, best_effort(depth), callback_group=_NeverReady()
        )

    def take(self) -> Iterator[Any]:
        """The newest `depth` of those that came since the last call, oldest first."""
        for message, age in take_waiting(self._subscription):
            self._newest = time.time() - age, message
            yield message

    def newest(self, within: float) -> Any:
        """None unless it came in the last so many seconds."""
        for _ in self.take():
            pass
        return self._newest[1] if self.age < within else None

    @property
    def age(self) -> float:
        """Of the newest that was taken."""
        return time.time() - self._newest[0]
