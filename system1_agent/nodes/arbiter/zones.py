"""Tells the arbiter of the keep-out zones round the robot. Without any, it hears no TF."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nav_msgs.msg import OccupancyGrid
from tf2_msgs.msg import TFMessage

from ...deliberation.memory.places import Places
from ...ros_data.keep_out import Mask, keep_out
from ...ros_data.localisation import Localisation
from ...vocabulary import InputError, KeepOut
from ..base.agent_node import AgentNode, best_effort
from ..base.transforms import ZONES_TOPIC, kept, tf_topics

PERIOD = 0.2


class Zones:
    def __init__(
        self,
        node: AgentNode,
        storage: Path,
        give: Callable[[KeepOut], None],
        acknowledge: Callable[[], None],
    ) -> None:
        self._acknowledge = acknowledge
        self._node, self._give, self._frame = node, give, node.settings.places.frame
        self._localisation = Localisation(self._frame, node.settings.robot.base_frame)
        self._masks: dict[str, Mask] = {}  # by topic
        self._faults: dict[str, str] = {}
        self._timer: Any = None
        # From the file, since the zones must hold even if the escalation server never starts.
        self._take(ZONES_TOPIC, lambda: Mask.of(Places(storage, self._frame).all().values()))
        for topic in {ZONES_TOPIC, node.settings.places.keepout_mask}:
            node.create_subscription(OccupancyGrid, topic, partial(self._on_mask, topic), kept())

    def _on_mask(self, topic: str, grid: OccupancyGrid) -> None:
        def read() -> Mask:
            if (frame := grid.header.frame_id.lstrip("/")) not in ("", self._frame):
                raise InputError(f"it lies in {frame[:40]}, and places.frame is {self._frame}")
            return Mask.from_message(grid)

        self._take(topic, read)
        if topic == ZONES_TOPIC:
            self._acknowledge()

    def _take(self, topic: str, read: Callable[[], Mask]) -> None:
        try:
            mask = read()
        except InputError as error:
            self._faults[topic] = f"the zones of {topic} are unknown: {error}"
        else:
            self._faults.pop(topic, None)
            self._masks.pop(topic, None)
            if mask.forbidden.any():
                self._masks[topic] = mask
        if (self._masks or self._faults) and not self._timer:
            self._begin()
        elif self._timer:
            self._tell()

    def _begin(self) -> None:
        node, tree = self._node, self._localisation
        for topic in tf_topics(node, "tf"):
            node.listen(TFMessage, topic, tree.add_moving, best_effort(20))
        for topic in tf_topics(node, "tf_static"):
            node.create_subscription(TFMessage, topic, tree.add, kept(100))
        self._timer = node.every(PERIOD, self._tell)
        self._tell()

    def _tell(self) -> None:
        pose, fault = self._localisation.pose(self._node.now()), "; ".join(self._faults.values())
        known = keep_out(list(self._masks.values()), pose) if self._masks and pose else KeepOut()
        self._give(replace(known, localised=bool(pose) or not self._masks, fault=fault))
