"""Carries out an outside agent's calls. It takes no words, so none can pass for the operator's.

Its orders are marked as an agent's, and so the arbiter lets them end no stop of the operator's.
"""

from __future__ import annotations

import asyncio
import json
import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...settings.missions import Meaning
from ...vocabulary import Event, InputError, Move, Order
from ...vocabulary.orders import out_of_date
from ..commands.parser import Say
from ..planner.request import Step
from ..text import inert, mask, quote, section
from . import queries
from .agent_tools import ASK, LOOKING, acting_tools, bounded, checked
from .executor import Executor
from .forgetting import memories
from .moves import apart
from .options import PACE, in_words
from .questions import YES_OR_NO, AgentQuestion
from .resources import MissionResources
from .result import MissionOutcome, MissionResult, ShowProgress, done, failed
from .robot import Orders
from .tasks import Tasks
from .tool import ToolError

BEAT_TIMEOUT, WATCH_PERIOD = 1.0, 0.1  # s
ANSWER_PATIENCE = 120.0  # s
OVERSHOOT = 0.1  # m by which a move of just the greatest distance may go too far
MAX_ARGUMENTS_LENGTH, LONGEST_LINE, LONGEST_LIST = 50_000, 500, 8000
ONLY_LOOKS = "The robot may not move for an agent until its file has mcp.may_move: true."


class AgentCalls:
    def __init__(self, means: MissionResources, operators_task: Callable[[], str]) -> None:
        self.orders = Orders(means.robot)
        self._means = replace(means, settings=bounded(means.settings), orders=self.orders)
        self._tasks, self._operators_task = Tasks(self._means), operators_task
        acting = acting_tools(means.settings, (tool.option for tool in means.tools.values()))
        self._tools = {**{each.name: each for each in (*LOOKING, ASK)}, **acting}
        self._work: asyncio.Task[MissionResult] | None = None
        self._beat, self._driven, self._cut_short_by = -math.inf, 0.0, ""

    async def call(
        self, tool: str, arguments: str, show: ShowProgress, stamp: float = 0.0
    ) -> MissionResult:
        """Cancelling it stops the robot."""
        means = self._means
        try:
            step = checked(self._tools, tool, _decoded(arguments))
            if any(tool == each.name for each in LOOKING):
                return done("\n".join(await self._look(tool)))
            if tool != ASK.name and not means.settings.mcp.may_move:
                return failed(ONLY_LOOKS)
            if why := out_of_date(means.robot.now(), stamp, 0, 0):
                return failed(f"Nothing was done, because {why}.")
            if self._work:
                return failed("Another call is under way. Wait for its result, or call stop.")
            if task := self._operators_task():
                return failed(f"The robot is busy for the operator: {quote(task, LONGEST_LINE)}.")
            return await self._watched(step, show)
        except InputError as error:
            return failed(str(error))

    def take_beat(self) -> None:
        self._beat = time.monotonic()

    def take_order(self, order: Order) -> None:
        if not self.orders.is_mine(order) and order.move not in PACE:
            self._tasks.end()  # which gives no stop, so that the other order goes on
            self._cut_short("you have stopped it" if order.agent else "the operator has taken over")

    def take_event(self, event: Event) -> None:
        if event.name == "emergency_stop":
            self._cut_short("the emergency stop was set")

    def _cut_short(self, why: str) -> None:
        if self._work and not self._cut_short_by:
            self._cut_short_by = why
            self._work.cancel()

    async def _look(self, tool: str) -> list[str]:
        means = self._means
        if tool == "status":
            _, status = await means.robot.call("status")
            lines = [*status.splitlines(), queries.where(means), queries.battery(means)]
            return _quoted("The robot says, in words that are meant for its operator:", lines)
        if tool == "look":
            seen = await means.robot.evidence()
            lines = [*seen.ways, *_quoted("Its sensors say:", seen.lines)]
            return lines or ["The robot is silent."]
        faults: list[str] = []
        kinds = ("note",) if tool == "notes" else ("place", "zone")
        known = [f"{m.kind}: {m.text}" for m in memories(means, faults) if m.kind in kinds]
        return _quoted("The owner has stored these:", [*known, *faults]) or [f"It has no {tool}."]

    async def _watched(self, step: Step, show: ShowProgress) -> MissionResult:
        asked = inert(mask(in_words([step])), 120)
        self._beat, self._driven, self._cut_short_by = time.monotonic(), 0.0, ""
        work = self._work = asyncio.create_task(self._act(step, asked, show))
        try:
            await self._watch(work)
        finally:
            self._work = None
            work.cancel()
        if work.cancelled():
            made = f" after about {self._driven:.2f} m" if self._driven > 0.005 else ""
            told = f"It was cut short{made}, because {self._cut_short_by}."
            result = MissionResult(MissionOutcome.CANCELLED, told, self._driven)
        else:
            result = work.result()
        if step.tool == ASK.name:
            return result
        verdict = "Done" if result.outcome is MissionOutcome.DONE else "Not done"
        ways = (await self._means.robot.evidence()).ways
        return replace(result, reply=" ".join([f"{verdict}: {asked}.", result.reply, *ways]))

    async def _watch(self, work: asyncio.Task[MissionResult]) -> None:
        """Nav2's way has no length beforehand, so the distance is measured too."""
        robot, most = self._means.robot, self._means.settings.missions.max_distance
        last = robot.pose()
        while not work.done():
            await asyncio.wait([work], timeout=WATCH_PERIOD)
            if (pose := robot.pose()) and last and self._tasks.goal:
                self._driven += apart(pose, last)
            last = pose
            if time.monotonic() - self._beat > BEAT_TIMEOUT:
                self._cut_short("the agent has gone")
            elif self._driven > most + OVERSHOOT:
                self._cut_short(f"one call may drive only {most:g} m")

    async def _act(self, step: Step, asked: str, show: ShowProgress) -> MissionResult:
        means = self._means
        if step.tool == ASK.name:
            question = quote(mask(str(step.arguments["question"])), 800)
            answer = await self._ask(f"An agent asks: {question}", ())
            return done(f"The operator answers: {quote(mask(answer), LONGEST_LINE)}")
        if means.settings.mcp.needs_approval:
            show("waiting for the operator's approval", 0.0)
            answer = await self._ask(f"An agent wants: {quote(asked, 200)}. May it?", YES_OR_NO)
            said = means.parser.understand(answer, {})
            if not (isinstance(said, Say) and said.meaning is Meaning.AGREE):
                return failed("The operator did not approve it.")
        self.orders.agent = asked
        result = await self._tasks.run(asked, show, partial(self._carry_out, step), 0)
        return replace(result, reply=f"The robot says: {quote(result.reply, LONGEST_LINE)}.")

    async def _carry_out(self, step: Step, executor: Executor) -> MissionResult:
        """Orders to go nowhere begin and end the agent's turn. The arbiter refuses the first if
        the operator has stopped it, and so not even a tool of the user's can run then."""
        try:
            await executor.moves.order(Move.FORWARD, 0.0)
        except ToolError as error:
            return failed(str(error))
        result = await executor.run([step])
        self.orders.agent = ""
        await self.orders.carry_out(Move.FORWARD, 0.0)
        return result

    async def _ask(self, text: str, answers: tuple[str, ...]) -> str:
        questions = self._means.questions
        if questions.open:
            raise InputError("The operator must first answer another question.")
        with suppress(asyncio.TimeoutError):
            asking = questions.ask(AgentQuestion(text, answers))
            return await asyncio.wait_for(asking, ANSWER_PATIENCE)
        raise InputError(f"The operator gave no answer in {ANSWER_PATIENCE:g} s.")


def _decoded(arguments: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(arguments[:MAX_ARGUMENTS_LENGTH] or "{}")
    return None


def _quoted(title: str, lines: Iterable[str]) -> list[str]:
    return section(title, (quote(line, LONGEST_LINE) for line in lines), LONGEST_LIST)
