"""Tells the arbiter of the keep-out zones round the robot. Without any, it hears no TF."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nav_msgs.msg import OccupancyGrid
from tf2_msgs.msg import TFMessage

from ...deliberation.memory.places import NamedPlace, Places, lost_place
from ...ros_data.keep_out import Mask, ZoneWatch
from ...ros_data.mounts import Localisation, tf_topics
from ...vocabulary import InputError, KeepOut
from ..base.agent_node import AgentNode, best_effort
from ..base.transforms import ZONES_TOPIC, kept

PERIOD = 0.2


class Zones:
    def __init__(
        self,
        node: AgentNode,
        storage: Path,
        give: Callable[[KeepOut], None],
        announce: Callable[[str, str], None],
    ) -> None:
        self._announce = announce
        self._node, self._give, self._frame = node, give, node.settings.places.frame
        self._localisation = Localisation(self._frame, node.settings.robot.base_frame)
        self._watch = ZoneWatch(self._localisation)
        self._timer: Any = None
        # From the file, since the zones must hold even if the escalation server never starts.
        self._take(ZONES_TOPIC, lambda: Mask.of(self._stored(storage)))
        for topic in {ZONES_TOPIC, node.settings.places.keepout_mask}:
            node.create_subscription(OccupancyGrid, topic, partial(self._on_mask, topic), kept())

    def _stored(self, storage: Path) -> list[NamedPlace]:
        places = Places(storage, self._frame, self._node.launch.identity).all()
        for name, place in places.items():
            if place.is_lost and place.keep_out:
                self._node.get_logger().warning(f"a zone does not hold: {lost_place(name)}")
        return list(places.values())

    def _on_mask(self, topic: str, grid: OccupancyGrid) -> None:
        def read() -> Mask:
            if (frame := grid.header.frame_id.lstrip("/")) not in ("", self._frame):
                raise InputError(f"it lies in {frame[:40]}, and places.frame is {self._frame}")
            return Mask.from_message(grid)

        self._take(topic, read)
        if topic == ZONES_TOPIC:
            self._announce("zones_changed", "the arbiter enforces the new keep-out mask")

    def _take(self, topic: str, read: Callable[[], Mask]) -> None:
        self._watch.take(topic, read)
        if (self._watch.masks or self._watch.faults) and not self._timer:
            self._begin()
        elif self._timer:
            self._tell()

    def _begin(self) -> None:
        node, tree = self._node, self._localisation
        for topic in tf_topics(node.get_namespace(), "tf"):
            node.listen(TFMessage, topic, partial(tree.add, topic=topic), best_effort(20))
        for topic in tf_topics(node.get_namespace(), "tf_static"):
            node.create_subscription(TFMessage, topic, partial(tree.add, topic=topic), kept(100))
        self._timer = node.every(PERIOD, self._tell)
        self._tell()

    def _tell(self) -> None:
        self._give(self._watch.around(self._node.now()))
