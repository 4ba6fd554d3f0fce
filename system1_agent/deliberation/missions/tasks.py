"""Runs one task at a time: a command, or a mission."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from ...vocabulary import Move, Pose
from ..planner.request import Step
from .executor import Executor
from .moves import Moves, ShowProgress
from .resources import MissionResources
from .result import MissionOutcome, MissionResult

T = TypeVar("T")
MOVED = 0.1  # m


class Tasks:
    def __init__(self, means: MissionResources) -> None:
        self.goal = ""  # of the one that is under way
        self.began = -math.inf  # the same, by the robot's clock
        self._means = means
        self._task: asyncio.Task[Any] | None = None
        self._executor: Executor | None = None  # of the last one
        self._set_off: Pose | None = None  # where the last task that moved the robot began

    async def run(
        self,
        goal: str,
        show: ShowProgress,
        work: Callable[[Executor], Coroutine[Any, Any, T]],
        last_stop: int,
        *,
        goes_on: bool = False,
    ) -> T | MissionResult:
        """It takes the place of the one that is under way, or `goes_on` with one that was paused.
        It may end no stop but `last_stop`. Cancelling it stops the robot."""
        means = self._means
        means.orders.last_stop = last_stop
        if self.end():
            means.orders.stop()  # or the old move would go on while this one is planned
        executor = Executor(means, show, self._set_off or means.route.start)
        if goes_on and self._executor:
            executor.start, executor.set_off = self._executor.start, self._executor.set_off
        self._executor, start = executor, executor.start
        task = asyncio.create_task(work(executor))
        self._task, self.goal, self.began = task, goal, means.robot.now()
        try:
            await asyncio.wait([task])
        finally:
            if self._task is task and self.end():
                means.orders.stop()
            if (
                start
                and (end := means.robot.pose())
                and abs(complex(end.x - start.x, end.y - start.y)) > MOVED
            ):
                self._set_off = start
        if task.cancelled():
            return executor.result(MissionOutcome.CANCELLED, "another command took its place")
        return task.result()

    async def pause(self, show: ShowProgress) -> tuple[Step, ...]:
        """Stops the robot, and gives the steps that are left. Raises ToolError if it is silent."""
        executor = self._executor if self.end() else None
        await Moves(self._means, show).order(Move.STOP)
        return executor.rest(self._means.orders.cut_short) if executor else (Step("resume"),)

    def end(self) -> bool:
        """Whether one was still running."""
        task, self._task, self.goal = self._task, None, ""
        return bool(task and task.cancel())
