"""Publishes the robot's own keep-out zones: for the arbiter, and for Nav2's keep-out filter."""

from __future__ import annotations

from array import array
from collections.abc import Callable

from nav_msgs.msg import OccupancyGrid

from ...arbitration.safety.footprint import Footprint
from ...ros_data.keep_out import FORBIDDEN, Mask
from ...ros_data.planner_mask import PlannerMask
from ...vocabulary import Pose
from ..base.agent_node import AgentNode
from ..base.coroutines import Coroutines
from ..base.message_types import message_type
from ..base.messages import to_stamp
from ..base.transforms import ZONES_TOPIC, kept


class ZoneMasks:
    def __init__(self, node: AgentNode, coroutines: Coroutines) -> None:
        self._node, self._coroutines = node, coroutines
        self._exact = node.create_publisher(OccupancyGrid, ZONES_TOPIC, kept())
        self._for_nav2 = node.create_publisher(OccupancyGrid, "system1/costmap_mask", kept())
        self._zones = self._sent = Mask.of([])
        self._planned: PlannerMask | None = None
        if kind := message_type("nav2_msgs/msg/CostmapFilterInfo"):
            info = kind(filter_mask_topic=self._for_nav2.topic_name, multiplier=1.0)
            node.create_publisher(kind, "system1/costmap_filter_info", kept()).publish(info)

    def publish(self, zones: Mask) -> None:
        self._zones, self._planned = zones, None
        self._coroutines.on_executor(self._exact.publish, self._message(zones))

    def follow(self, pose: Callable[[], Pose | None]) -> None:
        if not self._for_nav2.get_subscription_count():
            return
        reach = Footprint(self._node.settings.robot).reach
        self._planned = self._planned or PlannerMask(self._zones, reach)
        mask = self._planned.around(pose() if self._zones.forbidden.any() else None)
        if mask is not self._sent:
            self._sent = mask
            self._coroutines.on_executor(self._for_nav2.publish, self._message(mask))

    def _message(self, mask: Mask) -> OccupancyGrid:
        grid = OccupancyGrid(data=array("b", (mask.forbidden * FORBIDDEN).astype("i1").tobytes()))
        header, info = grid.header, grid.info
        header.frame_id, header.stamp = self._node.settings.places.frame, to_stamp(self._node.now())
        info.resolution, (info.height, info.width) = mask.cell, mask.forbidden.shape
        info.origin.position.x, info.origin.position.y = mask.origin.x, mask.origin.y
        return grid
