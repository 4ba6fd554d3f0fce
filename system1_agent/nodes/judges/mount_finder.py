"""Gives a judge the mount that TF tells, where the robot file has none."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from tf2_msgs.msg import TFMessage

from ...perception.judge import Judge
from ...perception.sensor_type import type_of
from ...ros_data.mounts import StaticTree, tf_topics
from ..base.agent_node import AgentNode, best_effort
from ..base.transforms import kept

PATIENCE = 2.0  # s for tf_static to come


class MountFinder:
    def __init__(self, node: AgentNode, judges: Iterable[Judge[Any, Any]]) -> None:
        self._node, self._tree = node, StaticTree()
        self._frames: dict[str, str] = {}  # for which each mount was last looked up
        self._unplaced: set[str] = set()
        if any(judge.mount is None for judge in judges):
            for topic in tf_topics(node.get_namespace(), "tf_static"):
                node.create_subscription(TFMessage, topic, partial(self._take, topic), kept(100))
            self._timer = node.every(PATIENCE, self._look_further)

    def place(self, judge: Judge[Any, Any], frame: str) -> None:
        if self._frames.get(judge.name) != frame:
            self._frames[judge.name] = frame
            base, record = self._node.settings.robot.base_frame, type_of(judge.settings)
            judge.mount = record.mount_in(self._tree, frame, base)
            is_missed = judge.needs_mount and judge.mount is None
            (self._unplaced.add if is_missed else self._unplaced.discard)(judge.name)

    def _look_further(self) -> None:
        """`tf` is busy, so it is heard only for a mount that `tf_static` lacks."""
        if self._unplaced:
            self._timer.cancel()
            for topic in tf_topics(self._node.get_namespace(), "tf"):
                self._node.listen(TFMessage, topic, partial(self._take, topic), best_effort(20))

    def _take(self, topic: str, message: TFMessage) -> None:
        if self._tree.add(message, topic):
            self._frames.clear()
