"""Carries out steps, one after another. Cancelling it cancels the step that is under way.

Each step is held against what was measured. A model's word counts for nothing here.
"""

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
from .knowledge import recall
from .moves import Moves, describe
from .options import AT_ONCE, in_words, too_much, tool_options
from .resources import MissionResources
from .result import MissionOutcome, MissionResult, ShowProgress
from .tool import ToolError
from .travel import Travel

# Takes a step that failed, and what is left of it. Gives a step to take before trying again.
Recover = Callable[[Step, ToolError], Awaitable[Step | None]]
_TOLD = {"stop": "Stopped.", "resume": "Resumed.", "wander": "Wandering."}
SLACK_METRES, SLACK_DEGREES = 0.08, 10.0  # and a tenth of the amount
OFF_LINE, OFF_HEADING = 0.25, 0.4  # m and rad
NEAR, AHEAD = 0.6, 1.0  # m and rad, within which an approach ends at something
LONGEST_APPROACH = 20.0  # m, the most that the arbiter takes in one order


class Executor:
    def __init__(self, means: MissionResources, show: ShowProgress, set_off: Pose | None) -> None:
        """`set_off` is where "come back" leads, until a step has moved the robot."""
        self.moves = Moves(means, show)
        self.means, self._travel = means, Travel(means, self.moves)
        self.start, self.set_off = means.robot.pose(), set_off
        self._done: list[str] = []  # what each step came to
        self._steps: Sequence[Step] = ()
        self._is_detour = False  # it has left the steps to mend one that failed

    def result(self, outcome: MissionOutcome, reply: str) -> MissionResult:
        return MissionResult(outcome, reply, self.moves.distance, self.moves.estimated)

    async def run(self, steps: Sequence[Step], recover: Recover | None = None) -> MissionResult:
        try:
            self._check(steps)
            self._steps = steps
            for number, step in enumerate(steps, 1):
                self.moves.stage = in_words([step])
                if len(steps) > 1:
                    self.moves.show(f"step {number} of {len(steps)}: {self.moves.stage}")
                self._done.append(await self._see_through(step, recover))
                if self.moves.distance or step.tool == "go_to":
                    self.set_off = self.start
        except ToolError as error:
            return self.result(MissionOutcome.FAILED, "; ".join([*self._done, str(error)]))
        return self.result(MissionOutcome.DONE, "; ".join(self._done))

    def rest(self, made: float) -> tuple[Step, ...]:
        """What is left to do, if the move under way has `made` so many metres or radians.
        Nothing, if that move cannot be taken up where it ended."""
        steps = self._steps[len(self._done) :]
        if not steps or self._is_detour or steps[0].tool.startswith("go_round"):
            return ()
        first = steps[0]
        for name, part in (("metres", made), ("degrees", math.degrees(made))):
            if name in first.arguments and first.tool not in self.means.tools:
                left = round(max(float(first.arguments[name]) - part, 0.0), 2)
                first = Step(first.tool, {**first.arguments, name: left})
        return (first, *steps[1:])

    def _check(self, steps: Sequence[Step]) -> None:
        """Before anything moves. A stored phrase may name a tool that has since been removed."""
        settings = self.means.settings.missions
        if excess := too_much(steps, settings):
            raise ToolError("refused", excess)
        own = (tool.option for tool in self.means.tools.values())
        options = [*tool_options(settings.max_distance), *own]
        for step in steps:
            plain = Step(step.tool, dict(step.arguments.items() - SLOWLY.items()))
            is_plain = step.tool in (*AT_ONCE, "go_to_start")
            if not (is_plain or any(option.admits(s) for option in options for s in (step, plain))):
                raise ToolError("refused", f'it has no tool for "{in_words([step])}"')
            if step.tool == "go_to":
                self._travel.check(str(step.arguments["place"]))

    async def _see_through(self, step: Step, recover: Recover | None) -> str:
        begin, before = self.means.robot.pose(), self.moves.distance

        def what_is_left() -> Step:
            if step.tool != "forward":
                return step
            left = float(step.arguments["metres"]) - self._gained(begin, before)
            return Step("forward", {**step.arguments, "metres": max(left, 0.0)})

        # Only these can be taken up again where they ended.
        may_retry, rest = step.tool in ("forward", "go_to", *self.means.tools), step
        while True:
            try:
                told = await self._take(rest)
                break
            except ToolError as error:
                if not (recover and may_retry) or error.code in ("refused", "missed"):
                    raise
                if not (remedy := await recover(what_is_left(), error)):
                    raise
                self._is_detour = True
                self.moves.show(f"{error}; it tries: {in_words([remedy])}")
            with suppress(ToolError):  # the step's next try shows whether it helped
                await self._take(remedy)
            rest = what_is_left()
        self._is_detour = False
        if rest is step:
            return told
        gained = self._gained(begin, before)
        return _checked(step, f"got {gained:.2f} m on", gained)

    def _gained(self, begin: Pose | None, distance_then: float) -> float:
        """Metres along the heading that the robot had, less any that it has ended to the side."""
        if not (begin and (at := self.means.robot.pose())):
            return self.moves.distance - distance_then
        offset = complex(at.x - begin.x, at.y - begin.y) * cmath.rect(1, -begin.yaw)
        if abs(offset.imag) > OFF_LINE or abs(wrap(at.yaw - begin.yaw)) > OFF_HEADING:
            raise ToolError("stopped_short", "it has left its line, and could not get back to it")
        return offset.real

    async def _take(self, step: Step) -> str:
        means, value = self.means, next(iter(step.arguments.values()), 0.0)
        self.moves.slowly = SLOWLY.items() <= step.arguments.items()
        if step.tool in means.tools:
            return await means.tools[step.tool].call(step.arguments, self.moves.show)
        match step.tool:
            case "look":
                return "; ".join((await means.robot.evidence()).lines) or "no sensor has reported"
            case "recall":
                return "; ".join(recall(means, str(value))) or "no note is about that"
            case "wait":
                await asyncio.sleep(float(value))
                return f"waited {value:g} s"
            case "go_to":
                await self._travel.go_to(str(value))
                return f"went to {called(str(value))}"
            case "come_back" | "go_to_start":
                has_moved = self.set_off is self.start
                is_start = step.tool == "go_to_start" and not has_moved
                await self._travel.come_back(means.route.start if is_start else self.set_off)
                where = "it started" if is_start or has_moved else "it last set off"
                return f"came back to where {where}"
            case "dock":
                return await self._travel.dock()
            case "undock":
                await self._travel.undock()
                return "left the dock"
            case "approach":
                return await self._approach()
            case "turn_left" | "turn_right":
                sign = 1 if step.tool == "turn_left" else -1
                report = await self.moves.complete(Move.TURN, sign * math.radians(float(value)))
                made = sign * math.degrees(report.amount)
                return _checked(step, describe(Move.TURN, report), made)
        move = Move(step.tool)
        report = await self.moves.complete(move, float(value))
        if step.tool in AT_ONCE:
            return _TOLD.get(step.tool, report.reason)
        return _checked(step, describe(move, report), abs(report.amount))

    async def _approach(self) -> str:
        left = self.means.settings.missions.max_distance - self.moves.distance
        report = await self.moves.order(Move.FORWARD, min(max(left, 0.0), LONGEST_APPROACH))
        ahead = map(nearest_hazard, (await self.means.robot.evidence()).latest)
        is_at_something = any(h and h.distance < NEAR and abs(h.bearing) < AHEAD for h in ahead)
        told = describe(Move.FORWARD, report)
        if report.done or not is_at_something:
            raise ToolError("stopped_short", f"{told}, with nothing ahead")
        return told


def _checked(step: Step, told: str, made: float) -> str:
    for unit, slack in (("metres", SLACK_METRES), ("degrees", SLACK_DEGREES)):
        asked = float(step.arguments.get(unit, made))
        if abs(made - asked) > slack + asked / 10:
            raise ToolError("missed", f'it {told}, and was asked to "{in_words([step])}"')
    return told
