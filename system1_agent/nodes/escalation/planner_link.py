"""A robot's way to its planner, whether that is its own or a fleet's."""

from __future__ import annotations

import time

from system1_agent.action import Consult

from ...deliberation.planner.request import Choice, PlannerAbsentError, Progress, Request
from ...settings.planner import PlannerSettings
from ..base.coroutines import Coroutines
from ..base.discovery import Discovery
from ..base.planner_messages import LOCAL_ACTION, choice_from_result
from ..base.records import to_message


class PlannerLink:
    def __init__(self, coroutines: Coroutines, settings: PlannerSettings) -> None:
        self._coroutines = coroutines
        self._settings = settings
        name = LOCAL_ACTION if settings.runs_here else settings.action
        self._client = coroutines.client(Consult, name)
        self._discovery = Discovery()

    @property
    def absence(self) -> str:
        """Empty while the planner is on the graph."""
        if self._client.server_is_ready():
            return ""
        if self._settings.runs_here:
            return "the planner's node is not running"
        return (
            f"no planner serves {self._settings.action}; on a workstation, run: "
            "ros2 launch system1_agent planner.launch.py"
        )

    async def consult(self, robot: str, request: Request, progress: Progress) -> Choice:
        asked = time.monotonic()
        await self._discovery.wait_for(self._client.server_is_ready, request.deadline / 2)
        if absence := self.absence:
            raise PlannerAbsentError(absence)
        left = request.deadline - min(time.monotonic() - asked, request.deadline / 2)
        goal = to_message(Consult.Goal, request, deadline=left, robot=robot)
        result = await self._coroutines.ask(self._client, goal, lambda one: progress(one.stage))
        return choice_from_result(result)
