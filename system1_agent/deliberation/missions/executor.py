"""Carries out steps, one after another. Cancelling it cancels the step that is under way."""

from __future__ import annotations

import asyncio
import cmath
import math
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from ...vocabulary import Move, Pose, wrap
from ..commands.grammar import SLOWLY
from ..deciders.trends import nearest_hazard
from ..memory.places import called
from ..planner.request import Step
from .checker import Measured, shortfalls
from .knowledge import recall
from .moves import Moves, ShowProgress, describe
from .options import in_words, too_much, tool_options
from .resources import MissionResources
from .result import MissionOutcome, MissionResult
from .tool import ToolError
from .travel import Travel
from .wishes import Wish

# Takes a step that failed, and what is left of it. Gives a step to take before trying again.
Recover = Callable[[Step, ToolError], Awaitable[Step | None]]
AT_ONCE = ("stop", "resume", "wander", "slow_down", "speed_up")
_TOLD = {"stop": "Stopped.", "resume": "Resumed.", "wander": "Wandering."}
OFF_LINE, OFF_HEADING = 0.25, 0.4  # m and rad
NEAR, AHEAD = 0.6, 1.0  # m and rad, within which an approach ends at something
LONGEST_APPROACH = 20.0  # m, the most that the arbiter takes in one order


class Executor:
    def __init__(self, means: MissionResources, show: ShowProgress, set_off: Pose | None) -> None:
        """`set_off` is where "come back" leads, until a step has moved the robot."""
        self.moves = Moves(means, show)
        self._means, self._travel = means, Travel(means, self.moves)
        self.start, self.set_off = means.robot.pose(), set_off
        self._done: list[Measured] = []
        self._steps: Sequence[Step] = ()
        self._is_detour = False  # it has left the steps to mend one that failed

    def result(self, outcome: MissionOutcome, reply: str) -> MissionResult:
        return MissionResult(outcome, reply, self.moves.distance, self.moves.estimated)

    async def run(
        self, steps: Sequence[Step], wishes: Sequence[Wish] = (), recover: Recover | None = None
    ) -> MissionResult:
        """What was measured is checked against the wishes, or without any against the steps."""
        try:
            self._check(steps)
            self._steps = steps
            for number, step in enumerate(steps, 1):
                if len(steps) > 1:
                    self.moves.show(f"step {number} of {len(steps)}: {in_words([step])}")
                self._done.append(await self._see_through(step, recover))
                self.set_off = (
                    self.start if self.moves.distance or step.tool == "go_to" else self.set_off
                )
        except ToolError as error:
            return self.result(MissionOutcome.FAILED, self._account(str(error)))
        if faults := shortfalls(wishes or list(map(Wish.of, steps)), self._done):
            return self.result(MissionOutcome.FAILED, f"not done as asked: {'; '.join(faults)}")
        return self.result(MissionOutcome.DONE, self._account())

    def rest(self, made: float) -> tuple[Step, ...]:
        """What is left to do, if the move under way has `made` so many metres or radians.
        Nothing, if that move cannot be taken up where it ended."""
        steps = self._steps[len(self._done) :]
        if not steps or self._is_detour or steps[0].tool.startswith("go_round"):
            return ()
        first = steps[0]
        for name, part in (("metres", made), ("degrees", math.degrees(made))):
            if name in first.arguments and first.tool not in self._means.tools:
                left = round(max(float(first.arguments[name]) - part, 0.0), 2)
                first = Step(first.tool, {**first.arguments, name: left})
        return (first, *steps[1:])

    def _account(self, *more: str) -> str:
        return "; ".join([*(each.told for each in self._done), *more])

    def _check(self, steps: Sequence[Step]) -> None:
        """Before anything moves. A stored phrase may name a tool that has since been removed."""
        settings = self._means.settings.missions
        if excess := too_much(steps, settings):
            raise ToolError("refused", excess)
        options = [
            *tool_options(settings.max_distance),
            *(t.option for t in self._means.tools.values()),
        ]
        for step in steps:
            plain = Step(step.tool, dict(step.arguments.items() - SLOWLY.items()))
            is_own = step.tool in (*AT_ONCE, "go_to_start")  # which no planner is offered
            if not (is_own or any(option.admits(s) for option in options for s in (step, plain))):
                raise ToolError("refused", f'it has no tool for "{in_words([step])}"')
            if step.tool == "go_to":
                self._travel.check(str(step.arguments["place"]))

    async def _see_through(self, step: Step, recover: Recover | None) -> Measured:
        begin, before = self._means.robot.pose(), self.moves.distance

        def what_is_left() -> Step:
            if step.tool != "forward":
                return step
            left = float(step.arguments["metres"]) - self._gained(begin, before)
            return Step("forward", {**step.arguments, "metres": max(left, 0.0)})

        # Only these can be taken up again where they ended.
        may_retry, rest = step.tool in ("forward", "go_to", *self._means.tools), step
        while True:
            try:
                measured = await self._take(rest)
                break
            except ToolError as error:
                is_mendable = may_retry and error.code != "refused"
                if not (
                    recover and is_mendable and (remedy := await recover(what_is_left(), error))
                ):
                    raise
                self._is_detour = True
                self.moves.show(f"{error}; it tries: {in_words([remedy])}")
            with suppress(ToolError):  # the step's next try shows whether it helped
                await self._take(remedy)
            rest = what_is_left()
        if rest is step:
            return measured
        gained, self._is_detour = self._gained(begin, before), False
        return Measured(step, f"got {gained:.2f} m on", gained)

    def _gained(self, begin: Pose | None, distance_then: float) -> float:
        """Metres along the heading that the robot had, less any that it has ended to the side."""
        if not (begin and (at := self._means.robot.pose())):
            return self.moves.distance - distance_then
        offset = complex(at.x - begin.x, at.y - begin.y) * cmath.rect(1, -begin.yaw)
        if abs(offset.imag) > OFF_LINE or abs(wrap(at.yaw - begin.yaw)) > OFF_HEADING:
            raise ToolError("stopped_short", "it has left its line, and could not get back to it")
        return offset.real

    async def _take(self, step: Step) -> Measured:
        means, value = self._means, next(iter(step.arguments.values()), 0.0)
        self.moves.slowly = SLOWLY.items() <= step.arguments.items()
        if step.tool in means.tools:
            return Measured(
                step, await means.tools[step.tool].call(step.arguments, self.moves.show)
            )
        match step.tool:
            case "look":
                lines = (await means.robot.evidence()).lines
                return Measured(step, "; ".join(lines) or "no sensor has reported")
            case "recall":
                return Measured(
                    step, "; ".join(recall(means, str(value))) or "no note is about that"
                )
            case "wait":
                await asyncio.sleep(float(value))
                return Measured(step, f"waited {value:g} s")
            case "go_to":
                return Measured(
                    step, f"went to {called(str(value))}", miss=await self._travel.go_to(str(value))
                )
            case "come_back" | "go_to_start":
                has_moved = self.set_off is self.start
                is_start = step.tool == "go_to_start" and not has_moved
                miss = await self._travel.come_back(means.route.start if is_start else self.set_off)
                where = "it started" if is_start or has_moved else "it last set off"
                return Measured(step, f"came back to where {where}", miss=miss)
            case "dock":
                told, miss = await self._travel.dock()
                return Measured(step, told, miss=miss)
            case "undock":
                await self._travel.undock()
                return Measured(step, "left the dock")
            case "approach":
                return await self._approach(step)
            case "turn_left" | "turn_right":
                sign = 1 if step.tool == "turn_left" else -1
                report = await self.moves.complete(Move.TURN, sign * math.radians(float(value)))
                return Measured(
                    step, describe(Move.TURN, report), sign * math.degrees(report.amount)
                )
        move = Move(step.tool)
        report = await self.moves.complete(move, float(value))
        if step.tool in AT_ONCE:
            return Measured(step, _TOLD.get(step.tool, report.reason))
        return Measured(step, describe(move, report), abs(report.amount))

    async def _approach(self, step: Step) -> Measured:
        left = self._means.settings.missions.max_distance - self.moves.distance
        report = await self.moves.order(Move.FORWARD, min(max(left, 0.0), LONGEST_APPROACH))
        ahead = map(nearest_hazard, (await self._means.robot.evidence()).latest)
        is_at_something = any(h and h.distance < NEAR and abs(h.bearing) < AHEAD for h in ahead)
        if report.done or not is_at_something:
            raise ToolError(
                "stopped_short", f"{describe(Move.FORWARD, report)}, with nothing ahead"
            )
        return Measured(step, describe(Move.FORWARD, report), abs(report.amount))
