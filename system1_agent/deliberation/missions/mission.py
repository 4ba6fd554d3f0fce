"""One mission: the planner writes a plan, the editor reads it, and the executor runs it."""

from __future__ import annotations

import asyncio
import time
from dataclasses import replace

from ...vocabulary import Mode, Move
from ..commands.word_list import normalise
from ..planner.client import PlannerClient
from ..planner.request import (
    Choice,
    PlannerAbsentError,
    PlannerBusyError,
    PlannerError,
    Request,
    Step,
)
from ..text import inert, mask
from .editor import Editor, Review
from .executor import Executor
from .knowledge import recall, remember
from .options import GIVE_UP, GO_ROUND_LENGTH, REMEMBER, in_words, offered_tools, too_much
from .prompt import PLAN, RECOVER, failure_account, plan_account
from .proposals import propose
from .questions import Question
from .result import MissionOutcome, MissionResult, failed
from .tool import ToolError
from .travel import unknown_place

OWN_READING = "that is my own reading, since the planner's departed from your words"
MOST_QUESTIONS = MOST_REMEDIES = 2
BUSY_PAUSE, BUSY_PATIENCE = 1.0, 600.0  # s
LONGEST_WAIT = 10.0  # s before a step is tried again
_REMEDIES = ("wait", "go_round_left", "go_round_right")


class Mission:
    def __init__(self, request: str, client: PlannerClient, executor: Executor) -> None:
        means = executor.means
        self.request = self._given = mask(request)
        self._means, self._client, self._executor = means, client, executor
        self._settings, self._show = means.settings.missions, executor.moves.show
        self._own = {name: tool.option for name, tool in means.tools.items()}
        self._options = offered_tools(self._settings, self._own.values())
        self._failures: list[tuple[str, str, str]] = []

    async def run(self) -> MissionResult:
        try:
            if self._means.robot.mode() is Mode.AUTO:
                await self._executor.moves.order(Move.FORWARD, 0.0)  # which ends any wandering
            for _ in range(1 + MOST_QUESTIONS):
                plan = await self._plan()
                if isinstance(plan, MissionResult):
                    return plan
                asks = [step for step in plan.steps if step.tool == "ask_operator"]
                if not asks:
                    return await self._carry_out(plan)
                await self._ask_operator(str(asks[0].arguments["question"]))
            return failed("the planner keeps asking, and makes no plan")
        except (PlannerError, ToolError) as error:
            return failed(str(error))

    async def _plan(self) -> Review | MissionResult:
        means, places = self._means, self._means.places.all()
        editor = Editor(self.request, means.parser, places, self._own)
        review, notes = Review((), (), ()), recall(means, self.request)
        options = (*self._options, REMEMBER, GIVE_UP)
        for _ in range(2):
            self._show("the editor sent the plan back" if review.faults else "planning")
            account = plan_account(self.request, places, notes, review.steps, review.faults)
            frame, most = means.robot.frame(), self._settings.max_turns
            request = Request(
                PLAN, account, options, self._settings.deadline, frame, most_steps=most
            )
            steps = (await self._consult(request)).steps
            if refusal := next((step for step in steps if step.tool == GIVE_UP.name), None):
                return failed(f"the planner gave up: {refusal.arguments['reply']}")
            if [step.tool for step in steps] == [REMEMBER.name]:
                return self._note()
            review = editor.review([step for step in steps if step.tool != REMEMBER.name])
            if not review.faults or any(step.tool == "ask_operator" for step in steps):
                return review
        # A plan that is known to be wrong is a poor thing to offer, if the words give a better one.
        own = editor.own_reading()
        if own and all(any(option.admits(step) for option in options) for step in own):
            return Review(own, (), (OWN_READING,))
        return review

    def _note(self) -> MissionResult:
        """A model that takes an order for a fact must not make that order look done."""
        return replace(
            remember(self._means, self._given),
            outcome=MissionOutcome.UNCLEAR,
            reply="I took that for a fact and kept it as a note. I did nothing else.",
        )

    async def _carry_out(self, plan: Review) -> MissionResult:
        named = [str(step.arguments["place"]) for step in plan.steps if step.tool == "go_to"]
        known, plain = self._means.places.all(), normalise(self.request)
        if unknown := [n for n in named if n not in known and f"the {n}" in plain]:
            return failed(unknown_place(unknown[0]))
        if invented := [n for n in named if n not in known or n not in plain]:
            return failed(f'the planner found no sound plan: it made up the place "{invented[0]}"')
        if not plan.steps:
            return failed(f"the planner found no sound plan: {'; '.join(plan.faults)}")
        if excess := too_much(plan.steps, self._settings):
            return failed(excess)
        if why := "; ".join((*plan.faults, *plan.doubts)[:3]):
            question = f"The plan is: {in_words(plan.steps)}. But {why}. Shall I do it?"
            return propose(self._means, question, plan.steps, self._given)
        self._show(f"plan: {in_words(plan.steps)}")
        return await self._executor.run(plan.steps, self._recover)

    async def _ask_operator(self, text: str) -> None:
        question = Question(inert(text, 400))
        self._show(f"question: {question.text}")
        self.request += f", {mask(await self._means.questions.ask(question))}"

    async def _recover(self, rest: Step, error: ToolError) -> Step | None:
        self._failures.append((in_words([rest]), error.code, str(error)))
        robot, metres = self._means.robot, rest.arguments.get("metres", 0.0)
        # Going round takes it on, and only odometry shows by how much.
        has_room = rest.tool == "forward" and float(metres) >= GO_ROUND_LENGTH and robot.pose()
        options = [o for o in self._options if o.name in (_REMEDIES if has_room else ("wait",))]
        if len(self._failures) > MOST_REMEDIES or not options:
            return None
        account = failure_account(self.request, self._failures, (await robot.evidence()).lines)
        try:
            request = Request(
                RECOVER, account, (*options, GIVE_UP), self._settings.deadline, robot.frame()
            )
            (step,) = (await self._consult(request)).steps
        except PlannerError:
            return None
        if step.tool == "wait":
            return Step("wait", {"seconds": min(float(step.arguments["seconds"]), LONGEST_WAIT)})
        return None if step.tool == GIVE_UP.name else step

    async def _consult(self, request: Request) -> Choice:
        give_up = time.monotonic() + BUSY_PATIENCE
        while True:
            try:
                return await self._client.choose(request, lambda _: None)
            except PlannerBusyError as error:
                if isinstance(error, PlannerAbsentError) or time.monotonic() > give_up:
                    raise
            self._show("waiting for the planner, which is busy")
            await asyncio.sleep(BUSY_PAUSE)
