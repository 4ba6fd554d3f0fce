"""Where the operator's words arrive. It runs one errand at a time: a move, or a mission."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any

from ...settings.missions import Meaning
from ...vocabulary import Case, Event, InputError, Move, Order
from ..adviser import Adviser
from ..case_prompt import Background
from ..text import inert, mask
from .commands import Commands, Drive, Say, Unclear, Understood
from .mission import NO_REPORT, Means, Mission, Outcome, Result, describe, recall, remember
from .questions import Question

MissionProgress = Callable[[str, float], None]  # the stage, and the distance so far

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


class Desk:
    def __init__(self, means: Means, commands: Commands, adviser: Adviser | None) -> None:
        self._means = means
        self._commands = commands
        self._adviser = adviser
        self._errand: asyncio.Task[Result] | None = None
        self._mission: Mission | None = None
        self._asking: asyncio.Task[str] | None = None
        self._case: Case | None = None  # the latest

    async def tell(self, text: str, progress: MissionProgress, question_id: str = "") -> Result:
        """Cancelling it stops the robot."""
        try:
            understood = self._commands.understand(text)
            if understood == Drive(Move.STOP):
                return await self._drive(Drive(Move.STOP))
            if understood == Say(Meaning.STATUS):
                return Result(Outcome.DONE, self._status())
            if answered := await self._answer(text, understood, question_id):
                return answered
            match understood:
                case Unclear(question_back):
                    return Result(Outcome.UNCLEAR, question_back)
                case Drive():
                    return await self._drive(understood)
                case Say():
                    return await self._hear(understood)
            return await self._undertake(text, progress)
        except InputError as error:
            return Result(Outcome.FAILED, str(error))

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
        """Someone else's order, such as a stop sent straight to the arbiter, ends the errand."""
        if self._means.orders.is_mine(order) or order.move is Move.RESUME:
            return
        if self._end_errand() and order.move is Move.STOP:
            self._means.orders.send(Move.STOP)  # the errand's last order may have crossed it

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
            lines.append(f"mission: {self._mission.context.goal}; {self._mission.journey}")
        if self._adviser and self._adviser.fault:
            lines.append(f"planner: {self._adviser.fault}")
        questions = self._means.questions
        lines += [f"question: {questions.show(question)}" for question in questions.open]
        return "\n".join(lines)

    async def _answer(
        self, text: str, understood: Understood | None, question_id: str
    ) -> Result | None:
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
            return Result(Outcome.FAILED, "that question is no longer open, so nothing was done")
        if not fitting:
            return None
        # A mission's question comes first, so that a "yes" to it never releases a spot.
        question = min(fitting, key=lambda one: bool(one.answers))
        if not question.answers:
            questions.answer(question, text)
            return Result(Outcome.DONE, f"Answered: {question.text}")
        if meaning is Meaning.REFUSE:
            questions.answer(question, meaning)
            return Result(Outcome.DONE, "It stays. Tell it where to go.")
        if not question_id and questions.may_be_mistaken(question):
            return Result(Outcome.UNCLEAR, f"The question is a new one: {questions.show(question)}")
        return await self._release(question, drop=meaning is Meaning.NO_DROP)

    async def _release(self, question: Question | None, *, drop: bool) -> Result:
        is_drop = question is not None and question.answers == _ABOUT_A_DROP
        if question and is_drop and not drop:
            return Result(Outcome.UNCLEAR, self._means.questions.show(question))
        if not await self._means.robot.release(drop=is_drop):
            return Result(Outcome.FAILED, "the arbiter did not take the release; is it running?")
        if question in self._means.questions.open and question:
            self._means.questions.answer(question, Meaning.AGREE)
        return Result(Outcome.DONE, "Released.")

    async def _hear(self, said: Say) -> Result:
        if said.meaning is Meaning.REMEMBER:
            return Result(Outcome.DONE, remember(self._means.notes, said.text))
        if said.meaning is Meaning.FORGET:
            if forgotten := self._means.notes.forget(said.text):
                return Result(Outcome.DONE, f"Forgot: {'; '.join(forgotten)}")
            return Result(Outcome.FAILED, "no note holds those words")
        if said.meaning is not Meaning.RELEASE:
            return Result(Outcome.UNCLEAR, "No question is open. What should I do?")
        question = next((one for one in self._means.questions.open if one.answers), None)
        return await self._release(question, drop=False)

    async def _drive(self, drive: Drive) -> Result:
        most = self._means.settings.max_distance
        if drive.move is not Move.TURN and drive.amount > most:
            raise InputError(f"{drive.amount:g} m is more than missions.max_distance, {most:g} m")
        if drive.move not in _AT_ONCE:
            return await self._run(self._carry_out(drive), None)
        if drive.move is Move.RESUME and self._errand and not self._means.robot.is_stopped():
            return Result(Outcome.DONE, "It is under way.")
        self._end_errand()
        return await self._carry_out(drive)

    async def _carry_out(self, drive: Drive) -> Result:
        report = await self._means.orders.carry_out(drive.move, drive.amount)
        if report is None:
            return Result(Outcome.FAILED, NO_REPORT)
        outcome = Outcome.DONE if report.done else Outcome.FAILED
        if drive.move in _AT_ONCE:
            reply = _AT_ONCE[drive.move] if report.done else f"{drive.move} {report.reason}"
            return Result(outcome, reply)
        distance = 0.0 if drive.move is Move.TURN else abs(report.amount)
        return Result(outcome, describe(drive.move, report), distance, report.estimated)

    async def _undertake(self, text: str, progress: MissionProgress) -> Result:
        if self._adviser is None:
            result = Result(Outcome.FAILED, NO_PLANNER)
        elif self._means.robot.is_stopped() and not self._commands.orders_motion(text):
            result = Result(Outcome.UNCLEAR, STAYS_STOPPED)
        else:
            mission: Mission = Mission(
                mask(text),
                self._means,
                self._adviser,
                lambda stage: progress(stage, mission.journey.distance),
            )
            result = await self._run(mission.run(), mission)
        # "Stop at the door" that cannot be carried out is better taken for a stop than ignored.
        if result.outcome is Outcome.FAILED and self._commands.begins_with_stop(text):
            stopped = await self._drive(Drive(Move.STOP))
            return replace(result, reply=f"{stopped.reply} {result.reply}")
        return result

    async def _run(self, work: Coroutine[Any, Any, Result], mission: Mission | None) -> Result:
        self._end_errand()
        errand = self._errand = asyncio.create_task(work)
        self._mission = mission
        try:
            await asyncio.wait([errand])
        finally:
            if self._errand is errand and self._end_errand():
                self._means.orders.send(Move.STOP)
        if not errand.cancelled():
            return errand.result()
        reply = "another command took its place"
        return (
            mission.result(Outcome.CANCELLED, reply)
            if mission
            else Result(Outcome.CANCELLED, reply)
        )

    def _end_errand(self) -> bool:
        """Whether one was still running."""
        errand, self._errand, self._mission = self._errand, None, None
        return bool(errand and errand.cancel())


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
