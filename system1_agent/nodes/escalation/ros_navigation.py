"""Nav2's and the Create 3's actions. Their packages are optional, so each is looked up by name.

A client is made only for its first goal, since each one takes memory and slows every waking.
"""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup

from ...deliberation.missions.tool import ToolError
from ...deliberation.planner.request import Progress
from ...deliberation.text import shorten
from ...vocabulary import Pose
from ..base.agent_node import AgentNode
from ..base.coroutines import Coroutines
from ..base.discovery import Discovery
from ..base.message_types import message_type
from .ros_robot import RosRobot

_NAV2 = ("nav2_msgs", "opennav_docking_msgs")  # the second has the docking actions on Humble
_ACTIONS = {
    "navigate_to_pose": ("NavigateToPose", _NAV2),
    "dock_robot": ("DockRobot", _NAV2),
    "undock_robot": ("UndockRobot", _NAV2),
    "dock": ("Dock", ("irobot_create_msgs",)),
    "undock": ("Undock", ("irobot_create_msgs",)),
}
NEAR_DOCK = (3, 4)  # DockRobot's states CONTROLLING and WAIT_FOR_CHARGE
# The commonest of FollowPath's and ComputePathToPose's, which NavigateToPose passes on.
_OTHER_CODES = {
    104: "the controller gave up",
    105: "the robot made no progress",
    106: "the controller found no way to go on",
    204: "the goal lies outside the map",
    205: "the robot stands on an obstacle in the map",
    206: "the goal is occupied",
    207: "the planner timed out, as it does without a map",
    208: "there is no path",
}
PROGRESS_STEP = 0.5  # m
HOLD_PERIOD, LINGERS = 0.2, 10.0  # s
MOST_HOLDS = 3


class _OwnGoalsOnly(ReentrantCallbackGroup):
    """Nav2 sends every client the feedback on anyone's goal, a hundred times a second."""

    goals, ended = 0, -math.inf

    def can_execute(self, entity: Any) -> bool:
        # A goal that was given up must still be cancelled once Nav2 has accepted it.
        return self.goals > 0 or time.monotonic() < self.ended + LINGERS


class RosNavigation:
    def __init__(self, node: AgentNode, coroutines: Coroutines, robot: RosRobot) -> None:
        self._node, self._coroutines, self._robot = node, coroutines, robot
        self._clients: dict[str, Any] = {}
        self._group = _OwnGoalsOnly()

    def can_navigate(self) -> bool:
        return self._is_served("navigate_to_pose")

    def can_dock(self) -> bool:
        return self._is_served("dock_robot") or self._is_served("dock")

    async def navigate(self, goal: Pose, *, in_map: bool, progress: Progress) -> None:
        message = _action("navigate_to_pose").Goal()
        # The stamp stays zero, which stands for the newest transform.
        message.pose.header.frame_id = (
            self._node.settings.places.frame if in_map else self._robot.odometry_frame
        )
        at, facing = message.pose.pose.position, message.pose.pose.orientation
        at.x, at.y = goal.x, goal.y
        facing.z, facing.w = math.sin(goal.yaw / 2), math.cos(goal.yaw / 2)
        told = math.inf

        def on_feedback(feedback: Any) -> None:
            nonlocal told
            if abs(feedback.distance_remaining - told) >= PROGRESS_STEP:
                told = feedback.distance_remaining
                progress(f"Nav2 has {told:.1f} m to go")

        reasons: dict[str, str] = {}  # by rule, the latest of each

        async def watch_holds() -> None:
            while True:
                reasons.update(self._robot.hold())
                await asyncio.sleep(HOLD_PERIOD)

        watching = asyncio.create_task(watch_holds())
        try:
            await self._run("navigate_to_pose", message, on_feedback)
        except ToolError as error:
            if held := "; ".join(list(reasons.values())[:MOST_HOLDS]):
                raise ToolError("failed", f"{error}. It was held: {held}") from None
            raise
        finally:
            watching.cancel()

    async def dock(self, near_dock: Callable[[bool], None]) -> None:
        if self._is_served("dock_robot"):
            goal = _action("dock_robot").Goal(dock_id=self._node.settings.dock.id)
            await self._run(
                "dock_robot", goal, lambda feedback: near_dock(feedback.state in NEAR_DOCK)
            )
        elif not (await self._run("dock")).is_docked:
            raise ToolError("failed", "the base did not find its dock")

    async def undock(self) -> None:
        if self._is_served("undock_robot"):
            await self._run("undock_robot")
        elif not self._is_served("undock") or (await self._run("undock")).is_docked:
            raise ToolError("failed", "the base is still on its dock")

    def _is_served(self, name: str) -> bool:
        # Nav2 always starts its docking server, often with an example dock at the map's origin.
        if name.endswith("dock_robot") and not self._node.settings.dock.id:
            return False
        resolved = self._node.resolve_topic_name  # the action may be remapped, or its topics
        status = resolved(f"{resolved(name)}/_action/status")
        return bool(self._node.count_publishers(status) and _action(name))

    async def _client(self, name: str) -> Any:
        if name not in self._clients:

            def make() -> None:
                if name not in self._clients:
                    self._clients[name] = self._coroutines.client(_action(name), name, self._group)

            self._coroutines.on_executor(make)
            await Discovery().wait_for(lambda: self._is_ready(name))
        if not self._is_ready(name):
            raise ToolError("failed", f"{name} does not answer")
        return self._clients[name]

    def _is_ready(self, name: str) -> bool:
        return name in self._clients and self._clients[name].server_is_ready()

    async def _run(
        self, name: str, goal: Any = None, feedback: Callable[[Any], None] = lambda _: None
    ) -> Any:
        client = await self._client(name)
        goal, group = goal or _action(name).Goal(), self._group
        group.goals += 1
        try:
            result, succeeded = await self._coroutines.pursue(client, goal, feedback)
        finally:
            group.ended, group.goals = time.monotonic(), group.goals - 1
        if result is None:
            raise ToolError("failed", f"{name} refused or dropped the goal")
        # `success` is true by default, so an aborted goal may still claim it.
        if not (succeeded and getattr(result, "success", True)):
            raise ToolError("failed", f"{name} failed: {_error_in(result)}")
        return result


def _action(name: str) -> Any:
    """None if its package is not installed."""
    kind, packages = _ACTIONS[name]
    return next(filter(None, (message_type(f"{each}/action/{kind}") for each in packages)), None)


def _error_in(result: Any) -> str:
    """Humble's results hold nothing, and a code of the planner or controller has no name here."""
    code, kind = getattr(result, "error_code", 0), type(result)
    names = [name for name in dir(kind) if name.isupper() and code and getattr(kind, name) == code]
    named = names[0].lower().replace("_", " ") if names else _OTHER_CODES.get(code, "")
    words = filter(
        None, [shorten(getattr(result, "error_msg", ""), 200) or named, code and f"(code {code})"]
    )
    return " ".join(map(str, words)) or "it gave no reason"
