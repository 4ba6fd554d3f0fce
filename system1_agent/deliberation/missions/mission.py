"""One mission: plan, then think, act and observe, then check."""

from __future__ import annotations

import asyncio
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ...settings.missions import MissionSettings
from ...vocabulary import InputError, Move, Report, Word
from ..memory.notes import Notes
from ..planner.client import PlannerClient
from ..planner.request import Choice, Option, PlannerError, Progress, Request
from ..text import inert, mask
from .context import INSTRUCTIONS, Context, Exchange
from .options import FINISH, GIVE_UP, REMEMBER, plan_option, tool_options
from .progress import MissionPlan, MissionProgress, PlannedEnding
from .questions import Question, Questions
from .robot import Orders, Robot
from .tool import ToolError, UserTool

MAX_REPEATS = 3
MAX_FINISHES = 2
NO_REPORT = "the arbiter did not report; is it running?"


class MissionOutcome(Word):
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class MissionResult:
    outcome: MissionOutcome
    reply: str
    distance: float = 0.0
    estimated: bool = False


@dataclass(frozen=True)
class MissionResources:
    """What every mission of one robot works with."""

    settings: MissionSettings
    robot: Robot
    orders: Orders
    notes: Notes
    questions: Questions
    tools: Mapping[str, UserTool]


class _EndError(Exception):
    """The mission cannot go on."""


class Mission:
    def __init__(
        self, goal: str, means: MissionResources, client: PlannerClient, progress: Progress
    ) -> None:
        self.context = Context(goal, recall(means.notes, goal))
        self.progress = MissionProgress(None)
        self._means = means
        self._client = client
        self._progress = progress
        self._plan: MissionPlan | None = None
        self._wants_frame = True

    async def run(self) -> MissionResult:
        try:
            # An order to go nowhere ends any wandering, and is refused outside `auto` mode.
            halted = await self._order(Move.FORWARD, 0.0)
            if not halted.done:
                raise _EndError(f"the mission {halted.reason}")
            self.progress = MissionProgress(self._means.robot.pose())
            return self.result(MissionOutcome.DONE, await self._pursue())
        except (_EndError, PlannerError, InputError) as error:
            return self.result(MissionOutcome.FAILED, str(error))

    def result(self, outcome: MissionOutcome, reply: str) -> MissionResult:
        return MissionResult(outcome, reply, self.progress.distance, self.progress.estimated)

    async def _pursue(self) -> str:
        settings = self._means.settings
        first = await self._think([plan_option(settings.max_distance), REMEMBER, GIVE_UP])
        if first.option == REMEMBER.name:
            return remember(self._means.notes, self.context.goal)
        plan = self._plan = _plan(first)
        self._progress(f"plan: {plan.steps}")
        seen: Counter[object] = Counter()
        while True:
            # After the last turn there is one more word, to finish or to give up.
            tools = self._tools() if len(self.context.turns) < settings.max_turns else []
            choice = await self._think([*tools, FINISH, GIVE_UP])
            if choice.option == FINISH.name:
                if not (faults := self._shortfalls(plan)):
                    return f"{choice.arguments['reply']} [checked: {self.progress}]"
                seen[FINISH] += 1
                if seen[FINISH] >= MAX_FINISHES or not tools:
                    limit = "" if tools else f"all {settings.max_turns} turns are used, and "
                    raise _EndError(f"{limit}success is not confirmed: {faults}")
                turn = Exchange(choice, faults, "not_confirmed")
            else:
                turn = await self._act(choice)
            self.context.turns.append(turn)
            self._progress(f"{turn.call}: {turn.result}")
            seen[turn.call, self.progress.cell] += 1
            if seen[turn.call, self.progress.cell] >= MAX_REPEATS:
                raise _EndError(f"the planner repeats {turn.call} and gets nowhere")

    async def _think(self, options: list[Option]) -> Choice:
        robot = self._means.robot
        account = self.context.account(self._facts(), robot.trends.lines(robot.now()))
        frame = robot.frame() if self._wants_frame else b""
        self._wants_frame = False
        self._progress("thinking")
        request = Request(
            INSTRUCTIONS, account, tuple(options), self._means.settings.deadline, frame
        )
        choice = await self._client.choose(request, lambda _: None)
        if choice.option == GIVE_UP.name:
            raise _EndError(f"the planner gave up: {choice.arguments['reply']}")
        return choice

    def _facts(self) -> list[str]:
        settings, plan = self._means.settings, self._plan
        facts = [
            f"The robot {self.progress}.",
            f"Left: {settings.max_turns - len(self.context.turns)} turns, "
            f"{max(self._distance_left, 0):.1f} m.",
            *(f"Not yet answered: {one.text}" for one in self._means.questions.open),
        ]
        return [f"Your plan: {plan}", *facts] if plan else facts

    @property
    def _distance_left(self) -> float:
        return self._means.settings.max_distance - self.progress.distance

    def _tools(self) -> list[Option]:
        built_in = tool_options(self._distance_left)
        return [
            *(option for option in built_in if option.name in self._means.settings.tools),
            *(tool.option for tool in self._means.tools.values()),
        ]

    def _shortfalls(self, plan: MissionPlan) -> str:
        robot = self._means.robot
        faults = self.progress.shortfalls(plan, robot.trends.latest(), robot.now())
        # Whether a tool of the user's worked is measured too: by the tool.
        last = {one.choice.option: one for one in self.context.turns}
        used = [turn for name, turn in last.items() if name in self._means.tools]
        faults += [f"{turn.choice.option} failed" for turn in used if turn.error]
        if not (plan.is_checkable or used):
            faults.append("the plan promised nothing that can be measured")
        return "; ".join(faults)

    async def _act(self, choice: Choice) -> Exchange:
        try:
            if choice.option in self._means.tools:
                return Exchange(
                    choice, await self._means.tools[choice.option].call(choice.arguments)
                )
            return Exchange(choice, await self._use_built_in(choice))
        except ToolError as error:
            return Exchange(choice, str(error), error.code)

    async def _use_built_in(self, choice: Choice) -> str:
        value = next(iter(choice.arguments.values()), 0.0)
        robot = self._means.robot
        match choice.option:
            case "look":
                self._wants_frame = True
                return "; ".join(robot.trends.lines(robot.now())) or "no sensor has reported"
            case "wait":
                await asyncio.sleep(float(value))
                return "waited"
            case "recall":
                return "; ".join(recall(self._means.notes, str(value))) or "nothing is known"
            case "ask_operator":
                question = Question(inert(str(value), 400))
                self._progress(f"question: {question.text}")
                answer = mask(await self._means.questions.ask(question))
                self.context.answers.append((question.text, answer))
                return "answered; see the answers above"
            case "turn_left" | "turn_right":
                sign = 1 if choice.option == "turn_left" else -1
                return await self._move(Move.TURN, sign * math.radians(float(value)))
        return await self._move(Move(choice.option), float(value))

    async def _move(self, move: Move, amount: float) -> str:
        report = await self._order(move, amount)
        self.progress.add(move, report, self._means.robot.pose())
        if not report.done:
            raise ToolError("stopped_short", describe(move, report))
        return describe(move, report)

    async def _order(self, move: Move, amount: float) -> Report:
        if report := await self._means.orders.carry_out(move, amount):
            return report
        raise _EndError(NO_REPORT)


def _plan(choice: Choice) -> MissionPlan:
    given = choice.arguments
    return MissionPlan(
        inert(str(given["steps"]), 400),
        float(given["least_metres"]),
        math.radians(float(given["turn_degrees"])),
        PlannedEnding(given["ending"]),
    )


def describe(move: Move, report: Report) -> str:
    if not (report.done or report.amount):
        return f"the move {report.reason}"
    about = "an estimated " if report.estimated else ""
    if move is Move.TURN:
        made = f"turned {about}{abs(math.degrees(report.amount)):.0f} degrees"
    else:
        made = f"drove {about}{abs(report.amount):.2f} m"
    return made if report.done else f"{made}; the move {report.reason}"


def remember(notes: Notes, text: str) -> str:
    notes.remember(text)
    return "Noted."


def recall(notes: Notes, about: str) -> list[str]:
    """Notes only help, so a file that cannot be read costs no case and no mission."""
    try:
        return notes.recall(about)
    except InputError:
        return []
