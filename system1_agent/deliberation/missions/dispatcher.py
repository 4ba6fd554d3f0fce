"""Where the operator's words arrive. It runs one task at a time: a move, or a mission."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any

from ...settings.missions import Meaning
from ...vocabulary import Case, Event, InputError, Move, Order
from ..commands.parser import CommandParser, MotionCommand, Say, Unclear, Understood
from ..deciders.case_prompt import Background
from ..planner.client import PlannerClient
from ..text import inert, mask
from .mission import (
    NO_REPORT,
    Mission,
    MissionOutcome,
    MissionResources,
    MissionResult,
    describe,
    recall,
    remember,
)
from .questions import Question

ShowProgress = Callable[[str, float], None]  # the stage, and the distance so far

NO_PLANNER = (
    "that is no plain command, and missions need a planner in the robot file; plain commands are "
    "stop, resume, wander, status, forward 1 m, back up and turn left 90 degrees"
)
STAYS_STOPPED = (
    "The robot was told to stop, and that is no order to move, so it stays. "
    'Say "resume", or begin with a word such as "go".'
)
_ANSWERS = (Meaning.AGREE, Meaning.REFUSE, Meaning.NO_DROP)
_ABOUT_A_DROP = ("no drop", "unsafe")
_AT_ONCE = {Move.STOP: "Stopped.", Move.RESUME: "Resumed.", Move.WANDER: "Wandering."}


class Dispatcher:
    def __init__(
        self, means: MissionResources, commands: CommandParser, client: PlannerClient | None
    ) -> None:
        self._means = means
        self._commands = commands
        self._client = client
        self._task: asyncio.Task[MissionResult] | None = None
        self._mission: Mission | None = None
        self._asking: asyncio.Task[str] | None = None
        self._case: Case | None = None  # the latest

    async def tell(self, text: str, progress: ShowProgress, question_id: str = "") -> MissionResult:
        """Cancelling it stops the robot."""
        try:
            understood = self._commands.understand(text)
            if understood == MotionCommand(Move.STOP):
                return await self._drive(MotionCommand(Move.STOP))
            if understood == Say(Meaning.STATUS):
                return MissionResult(MissionOutcome.DONE, self._status())
            if answered := await self._answer(text, understood, question_id):
                return answered
            match understood:
                case Unclear(question_back):
                    return MissionResult(MissionOutcome.UNCLEAR, question_back)
                case MotionCommand():
                    return await self._drive(understood)
                case Say():
                    return await self._hear(understood)
            return await self._undertake(text, progress)
        except InputError as error:
            return MissionResult(MissionOutcome.FAILED, str(error))

    def take_case(self, case: Case) -> None:
        self._case = case

    def take_event(self, event: Event) -> None:
        if event.name in ("operator_needed", "operator_not_needed") and self._asking:
            self._asking.cancel()
        if event.name == "operator_needed":
            self._asking = asyncio.create_task(
                self._means.questions.ask(_question_about(event.detail, self._case))
            )
        elif self._mission:
            self._mission.context.events.append(f"{event.name}: {event.detail}")

    def take_order(self, order: Order) -> None:
        """Someone else's order, such as a stop sent straight to the arbiter, ends the task."""
        if self._means.orders.is_mine(order) or order.move is Move.RESUME:
            return
        if self._end_task() and order.move is Move.STOP:
            self._means.orders.send(Move.STOP)  # the task's last order may have crossed it

    def background(self, case: Case) -> Background:
        robot = self._means.robot
        goal = self._mission.context.goal if self._mission else ""
        # The arbiter also knows of sensors that never spoke.
        heard = {judgment.sensor for judgment in robot.trends.latest()}
        unheard = [
            f"now, {line}" for line in case.evidence if re.split("[ :]", line)[0] not in heard
        ]
        notes = recall(self._means.notes, f"{case.summary} {goal}")
        return Background([*unheard, *robot.trends.lines(robot.now())], goal, notes, robot.frame())

    def _status(self) -> str:
        lines = [self._means.robot.status()]
        if self._mission:
            lines.append(f"mission: {self._mission.context.goal}; {self._mission.progress}")
        if self._client and self._client.fault:
            lines.append(f"planner: {self._client.fault}")
        questions = self._means.questions
        lines += [f"question: {questions.show(question)}" for question in questions.open]
        return "\n".join(lines)

    async def _answer(
        self, text: str, understood: Understood | None, question_id: str
    ) -> MissionResult | None:
        """None if the text answers no question."""
        questions = self._means.questions
        meaning = understood.meaning if isinstance(understood, Say) else None
        fitting = [
            one
            for one in questions.open
            if question_id in ("", one.id)
            and (meaning in _ANSWERS if one.answers else meaning is not Meaning.RELEASE)
        ]
        if question_id and all(one.id != question_id for one in questions.open):
            return MissionResult(
                MissionOutcome.FAILED, "that question is no longer open, so nothing was done"
            )
        if not fitting:
            return None
        # A mission's question comes first, so that a "yes" to it never releases a spot.
        question = min(fitting, key=lambda one: bool(one.answers))
        if not question.answers:
            questions.answer(question, text)
            return MissionResult(MissionOutcome.DONE, f"Answered: {question.text}")
        if meaning is Meaning.REFUSE:
            questions.answer(question, meaning)
            return MissionResult(MissionOutcome.DONE, "It stays. Tell it where to go.")
        if not question_id and questions.may_be_mistaken(question):
            return MissionResult(
                MissionOutcome.UNCLEAR, f"The question is a new one: {questions.show(question)}"
            )
        return await self._release(question, drop=meaning is Meaning.NO_DROP)

    async def _release(self, question: Question | None, *, drop: bool) -> MissionResult:
        is_drop = question is not None and question.answers == _ABOUT_A_DROP
        if question and is_drop and not drop:
            return MissionResult(MissionOutcome.UNCLEAR, self._means.questions.show(question))
        if not await self._means.robot.release(drop=is_drop):
            return MissionResult(
                MissionOutcome.FAILED, "the arbiter did not take the release; is it running?"
            )
        if question in self._means.questions.open and question:
            self._means.questions.answer(question, Meaning.AGREE)
        return MissionResult(MissionOutcome.DONE, "Released.")

    async def _hear(self, said: Say) -> MissionResult:
        if said.meaning is Meaning.REMEMBER:
            return MissionResult(MissionOutcome.DONE, remember(self._means.notes, said.text))
        if said.meaning is Meaning.FORGET:
            if forgotten := self._means.notes.forget(said.text):
                return MissionResult(MissionOutcome.DONE, f"Forgot: {'; '.join(forgotten)}")
            return MissionResult(MissionOutcome.FAILED, "no note holds those words")
        if said.meaning is not Meaning.RELEASE:
            return MissionResult(MissionOutcome.UNCLEAR, "No question is open. What should I do?")
        question = next((one for one in self._means.questions.open if one.answers), None)
        return await self._release(question, drop=False)

    async def _drive(self, drive: MotionCommand) -> MissionResult:
        most = self._means.settings.max_distance
        if drive.move is not Move.TURN and drive.amount > most:
            raise InputError(f"{drive.amount:g} m is more than missions.max_distance, {most:g} m")
        if drive.move not in _AT_ONCE:
            return await self._run(self._carry_out(drive), None)
        if drive.move is Move.RESUME and self._task and not self._means.robot.is_stopped():
            return MissionResult(MissionOutcome.DONE, "It is under way.")
        self._end_task()
        return await self._carry_out(drive)

    async def _carry_out(self, drive: MotionCommand) -> MissionResult:
        report = await self._means.orders.carry_out(drive.move, drive.amount)
        if report is None:
            return MissionResult(MissionOutcome.FAILED, NO_REPORT)
        outcome = MissionOutcome.DONE if report.done else MissionOutcome.FAILED
        if drive.move in _AT_ONCE:
            reply = _AT_ONCE[drive.move] if report.done else f"{drive.move} {report.reason}"
            return MissionResult(outcome, reply)
        distance = 0.0 if drive.move is Move.TURN else abs(report.amount)
        return MissionResult(outcome, describe(drive.move, report), distance, report.estimated)

    async def _undertake(self, text: str, progress: ShowProgress) -> MissionResult:
        if self._client is None:
            result = MissionResult(MissionOutcome.FAILED, NO_PLANNER)
        elif self._means.robot.is_stopped() and not self._commands.orders_motion(text):
            result = MissionResult(MissionOutcome.UNCLEAR, STAYS_STOPPED)
        else:
            mission: Mission = Mission(
                mask(text),
                self._means,
                self._client,
                lambda stage: progress(stage, mission.progress.distance),
            )
            result = await self._run(mission.run(), mission)
        # "Stop at the door" that cannot be carried out is better taken for a stop than ignored.
        if result.outcome is MissionOutcome.FAILED and self._commands.begins_with_stop(text):
            stopped = await self._drive(MotionCommand(Move.STOP))
            return replace(result, reply=f"{stopped.reply} {result.reply}")
        return result

    async def _run(
        self, work: Coroutine[Any, Any, MissionResult], mission: Mission | None
    ) -> MissionResult:
        self._end_task()
        task = self._task = asyncio.create_task(work)
        self._mission = mission
        try:
            await asyncio.wait([task])
        finally:
            if self._task is task and self._end_task():
                self._means.orders.send(Move.STOP)
        if not task.cancelled():
            return task.result()
        reply = "another command took its place"
        return (
            mission.result(MissionOutcome.CANCELLED, reply)
            if mission
            else MissionResult(MissionOutcome.CANCELLED, reply)
        )

    def _end_task(self) -> bool:
        """Whether one was still running."""
        task, self._task, self._mission = self._task, None, None
        return bool(task and task.cancel())


def _question_about(summary: str, case: Case | None) -> Question:
    seen = inert(summary, 300).rstrip(".")
    if case and case.summary == summary and case.drop:
        return Question(
            f'{seen}. It could fall there. Say "no drop" if you have looked and there is none.',
            _ABOUT_A_DROP,
        )
    if case and case.summary == summary and case.blind_to_drops:
        seen += ". That may be the edge of a drop, which none of its sensors measures"
    return Question(f"{seen}. Is it safe to drive on?", ("yes", "no"))
