"""Runs one task at a time: a command, or a mission."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from typing import Any

from ...vocabulary import InputError, Mode, Move, Pose
from ..commands.parser import STOP
from ..planner.request import Step
from .executor import Executor
from .moves import Moves, apart
from .options import GO_ON, in_words, is_pace
from .resources import MissionResources
from .result import MissionOutcome, MissionResult, ShowProgress, done, failed

MOVED = 0.1  # m


class Tasks:
    def __init__(self, means: MissionResources) -> None:
        self.goal = ""  # of the one that is under way
        self.began = -math.inf  # the same, by the robot's clock
        self._means = means
        self._task: asyncio.Task[MissionResult] | None = None
        self._executor: Executor | None = None  # of the last one
        self._set_off: Pose | None = None  # where the last task that moved the robot began

    @property
    def is_moving(self) -> bool:
        """On an order, and not for its driver."""
        return bool(self.goal) or self._means.robot.wanders()

    async def carry_out(
        self, steps: Sequence[Step], show: ShowProgress, last_stop: int, *, goes_on: bool = False
    ) -> MissionResult:
        robot, tools = self._means.robot, [step.tool for step in steps]
        if tools == ["resume"] and self.goal and not robot.is_stopped():
            return done("It is under way.")
        if tools == ["stop"]:
            return await self.stop(show)
        if is_pace(steps):
            return await Executor(self._means, show, None).run(steps)
        result = await self.run(
            in_words(steps), show, lambda executor: executor.run(steps), last_stop, goes_on=goes_on
        )
        if tools in (["resume"], ["wander"]) and result.outcome is MissionOutcome.DONE:
            held = await robot.holding()
            if held and (tools == ["wander"] or robot.wanders()):
                held = "It has to find a free way first, and then sets off by itself."
            return replace(result, reply=f"{result.reply} {held}".strip())
        return result

    async def run(
        self,
        goal: str,
        show: ShowProgress,
        work: Callable[[Executor], Coroutine[Any, Any, MissionResult]],
        last_stop: int,
        *,
        goes_on: bool = False,
    ) -> MissionResult:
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
            end = means.robot.pose()
            if start and end and apart(end, start) > MOVED:
                self._set_off = start
        if task.cancelled():
            return executor.result(MissionOutcome.CANCELLED, "another command took its place")
        return task.result()

    async def stop(self, show: ShowProgress) -> MissionResult:
        self.end()
        return await Executor(self._means, show, None).run(STOP.steps)

    async def change_mode(self, mode: Mode, show: ShowProgress) -> MissionResult:
        if mode is self._means.robot.mode():
            return done(f"The mode is {mode} already.")
        remark = " Nothing guards the robot now." if mode is Mode.OBSERVE else ""
        if self.end() or mode is Mode.AUTO:  # or it would begin to wander
            await self.stop(show)
            remark += ' The robot stands until you say "resume" or a move.'
        await self._means.robot.set_mode(mode)
        return done(f"The mode is {mode}.{remark}")

    async def dock_by_itself(self, say: Callable[[str], None]) -> None:
        robot = self._means.robot
        last_stop = robot.last_stop()
        if robot.is_stopped() or robot.mode() in (None, Mode.OBSERVE):
            say("the battery is low, but a robot that is stopped or only observes does not dock")
            return
        say("the battery is low, so the robot goes to its dock")
        try:
            result = await self.carry_out([Step("dock")], lambda *_: None, last_stop)
        except InputError as error:
            result = failed(str(error))
        say(f"docking {result.outcome}: {result.reply}")

    async def pause(self, show: ShowProgress) -> tuple[Step, ...]:
        """Stops the robot, and gives the steps that are left. Raises ToolError if it is silent."""
        executor = self._executor if self.end() else None
        await Moves(self._means, show).order(Move.STOP)
        return executor.rest(self._means.orders.cut_short) if executor else GO_ON

    def end(self) -> bool:
        """Whether one was still running."""
        task, self._task, self.goal = self._task, None, ""
        return bool(task and task.cancel())
