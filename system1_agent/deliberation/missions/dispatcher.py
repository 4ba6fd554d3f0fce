"""Where the operator's words arrive, and are handed to whatever they are meant for."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ...settings.missions import Meaning
from ...settings.planner import Backend
from ...vocabulary import Case, Event, InputError, Mode, Move, Order
from ...vocabulary.orders import next_stop, out_of_date
from ..commands.parser import (
    ANSWERS,
    MAX_LENGTH,
    MODES,
    QUERIES,
    STOP,
    Say,
    Steps,
    Unclear,
    Understood,
    meaning_of,
)
from ..commands.suggestions import Suggestions
from ..deciders.case_prompt import Background
from ..memory.phrases import phrase_of
from ..planner.client import PlannerClient
from ..text import mask
from . import forgetting, holds, knowledge, proposals, queries
from .mission import Mission
from .options import GO_ON, PACE, is_pace
from .questions import AgentQuestion, CaseQuestion, Proposal
from .resources import MissionResources
from .result import MissionResult, ShowProgress, done, failed, unclear
from .robot import Given
from .tasks import Tasks
from .tool import ToolError

NO_PLANNER = (
    'that is no plain command, and missions need a planner in the robot file; say "help" for the '
    "plain commands"
)
STAYS_STOPPED = (
    "The robot was told to stop, and that is no order to move, so it stays. "
    'Say "resume", or begin with a word such as "go".'
)
JUST_NOW = Given()


class Dispatcher:
    def __init__(
        self, means: MissionResources, suggestions: Suggestions, client: PlannerClient | None
    ) -> None:
        self._means, self._suggestions, self._tasks = means, suggestions, Tasks(means)
        self._client = client if means.settings.planner.backend != Backend.NONE else None
        self._docking: asyncio.Task[None] | None = None
        self._case: Case | None = None  # the latest
        self.say: Callable[[str], None] = lambda _: None  # what nobody has asked about

    async def tell(
        self, text: str, show: ShowProgress, question_id: str = "", given: Given = JUST_NOW
    ) -> MissionResult:
        """Cancelling it stops the robot."""
        robot, stops = self._means.robot, self._means.parser.stops
        last_stop = given.last_stop or robot.last_stop()
        try:
            if (understood := self._understand(text)) is STOP:
                return await self._stop(show)
            if isinstance(understood, Say) and understood.meaning in QUERIES:
                return await self._query(understood.meaning)
            known = robot.last_stop()
            if why := out_of_date(robot.now(), given.stamp, min(last_stop, known), known):
                # Words that may mean "stop" never expire.
                if stops.begins_with_stop(text) or self._pauses(understood):
                    return await self._stop(show)
                return failed(f"That was not obeyed, because {why}. Say it again.")
            answered = await self._answer(text, understood, question_id, show, last_stop)
            return answered or await self._obey(text, understood, show, last_stop)
        except (InputError, ToolError) as error:
            return failed(str(error))

    def task(self) -> str:
        """The one that is under way, if any."""
        return self._tasks.goal

    async def background(self, case: Case) -> Background:
        return await knowledge.background(self._means, case, self._tasks.goal)

    def take_case(self, case: Case) -> None:
        self._case = case

    def take_event(self, event: Event) -> None:
        means = self._means
        match event.name:
            case "operator_needed":
                self._withdraw_proposal()  # a "yes" for the one must not start the other
                means.questions.put(holds.question_about(event.detail, self._case))
            case "operator_not_needed":
                means.questions.withdraw(means.questions.of(CaseQuestion))
            case "emergency_stop":  # a base that docks by itself hears of it in no other way
                self._withdraw_proposal()
                self._tasks.end()
            # News of a stop can come late, and must not end what was ordered after it.
            case "told_to_stop" if not event.time < self._tasks.began <= means.robot.now():
                self.take_order(Order(event.detail, Move.STOP))
            case "return_to_dock" if means.settings.dock.when_low:
                self._docking = asyncio.create_task(self._tasks.dock_by_itself(self.say))

    def take_order(self, order: Order) -> None:
        """Someone else's order, such as a stop sent straight to the arbiter, ends the task."""
        if not (self._means.orders.is_mine(order) or order.move in (Move.RESUME, *PACE)):
            self._withdraw_proposal()
            self._tasks.end()

    def _understand(self, text: str) -> Understood | None:
        """Stored files that cannot be read cost only what is in them, and a stop reads none."""
        means, places, steps = self._means, {}, None
        if means.parser.stops.is_stop(text):
            return STOP
        if len(text) > MAX_LENGTH and self._tasks.is_moving:
            return None  # which pauses the move, where an error would not
        with suppress(InputError):
            places = means.places.all()
        with suppress(InputError):
            steps = means.phrases.all().get(phrase_of(text[:MAX_LENGTH]))
        understood = means.parser.understand(text, places)
        return meaning_of(steps) if steps else understood

    def _pauses(self, understood: Understood | None) -> bool:
        """What is not understood during a move, such as "that is far enough", may mean "stop"."""
        if isinstance(understood, Say):
            is_against = understood.meaning in (Meaning.REFUSE, Meaning.UNDO)
            return self._tasks.is_moving and (understood.is_guess or is_against)
        return self._tasks.is_moving and not isinstance(understood, Steps)

    async def _answer(
        self, text: str, understood: Understood | None, named: str, show: ShowProgress, stop: int
    ) -> MissionResult | None:
        """None if the text answers no question. It may name one by its id."""
        questions = self._means.questions
        meaning = understood.meaning if isinstance(understood, Say) else None
        if understood == Steps(GO_ON) and (paused := questions.of(Proposal)) and not paused.phrase:
            meaning = Meaning.AGREE
        if named:
            if not (question := next((one for one in questions.open if one.id == named), None)):
                return failed("that question is no longer open, so nothing was done")
        elif (agents := questions.of(AgentQuestion)) and meaning in (Meaning.AGREE, Meaning.REFUSE):
            return unclear(f"Answer an agent on the page, or with --question {agents.id}.")
        else:
            question = questions.answered_by(meaning)
        match question:
            case AgentQuestion():
                questions.answer(question, text)
                return done("The agent has your answer.")
            case CaseQuestion() if meaning in ANSWERS:
                return await holds.answer(self._means, question, meaning, is_named=bool(named))
            case Proposal() if meaning in ANSWERS:
                questions.answer(question)
                if meaning is Meaning.AGREE:
                    return await self._confirm(question, show, stop)
                return done("I did nothing.")
        if question and not question.answers and meaning is not Meaning.RELEASE:
            questions.answer(question, text)
            return done(f"Answered: {question.text}")
        return None

    async def _confirm(self, proposal: Proposal, show: ShowProgress, stop: int) -> MissionResult:
        learnt, meant = proposals.learn(self._means, proposal), meaning_of(proposal.steps)
        result = await (
            self._query(meant.meaning)
            if isinstance(meant, Say)
            else self._tasks.carry_out(meant.steps, show, stop, goes_on=not proposal.phrase)
        )
        return replace(result, reply=result.reply + learnt)

    async def _obey(
        self, text: str, understood: Understood | None, show: ShowProgress, last_stop: int
    ) -> MissionResult:
        parser, stopped = self._means.parser, ""
        if not (isinstance(understood, Steps) and is_pace(understood.steps)):
            self._withdraw_proposal()
        # "Stop at the door" is better taken for a stop than ignored while a model thinks.
        if not isinstance(understood, Say) and parser.stops.begins_with_stop(text):
            stopped, last_stop = f"{(await self._stop(show)).reply} ", next_stop(last_stop)
        elif self._pauses(understood):
            rest, last_stop = await self._tasks.pause(show), next_stop(last_stop)
            may_be_a_mission = self._client and not understood and len(text) <= MAX_LENGTH
            if not (may_be_a_mission and parser.words.orders_motion(text)):
                return proposals.ask_to_go_on(self._means, text, rest)
        match understood:
            case Say():
                return await self._hear(understood, show)
            case Unclear(question_back) if not stopped:
                return unclear(question_back)
            case Steps(steps):
                return await self._tasks.carry_out(steps, show, last_stop)
        result = await self._guess(text, show, last_stop, has_stopped=bool(stopped))
        return replace(result, reply=stopped + result.reply)

    async def _hear(self, said: Say, show: ShowProgress) -> MissionResult:
        means, meaning = self._means, said.meaning
        match meaning:
            case Meaning.REMEMBER:
                return knowledge.remember(means, said.text)
            case Meaning.FORGET:
                return await forgetting.forget(means, said.text)
            case Meaning.NAME_PLACE | Meaning.EXTEND_PLACE:
                extends = meaning is Meaning.EXTEND_PLACE
                return await knowledge.name_place(means, said.text, extends=extends)
            case Meaning.KEEP_OUT:
                return await knowledge.keep_out(means, said.text)
            case Meaning.ALLOW:
                return await forgetting.allow(means, said.text)
            case Meaning.UNDO:
                return await forgetting.undo(means)
            case Meaning.RESET:
                return await holds.reset(means)
            case Meaning.WITHOUT_ZONES:
                return await holds.drive_without_zones(means)
            case Meaning.RELEASE | Meaning.NO_DROP:
                return await holds.release(means, no_drop=meaning is Meaning.NO_DROP)
        if meaning in MODES:
            return await self._tasks.change_mode(Mode(meaning.removesuffix("_mode")), show)
        return unclear("No question is open. What should I do?")

    async def _guess(
        self, text: str, show: ShowProgress, last_stop: int, *, has_stopped: bool
    ) -> MissionResult:
        """For what is no plain command. Only a plan that satisfies the editor runs unasked."""
        means, client = self._means, self._client
        if guess := self._suggestions.by_spelling(text, means.places.all()):
            return proposals.suggest(means, text, guess)
        stays = means.robot.is_stopped() and not means.parser.words.orders_motion(text)
        if client and not (has_stopped or stays):
            return await self._tasks.run(
                mask(text), show, lambda executor: Mission(text, client, executor).run(), last_stop
            )
        if guess := self._suggestions.by_intent(text):
            return proposals.suggest(means, text, guess)
        return unclear(STAYS_STOPPED) if client else failed(NO_PLANNER)

    async def _query(self, meaning: Meaning) -> MissionResult:
        if meaning is not Meaning.STATUS:
            return done(queries.ANSWERS[meaning](self._means))
        fault = self._client.fault if self._client else ""
        return done(await queries.status(self._means, self._tasks.goal, fault))

    async def _stop(self, show: ShowProgress) -> MissionResult:
        self._withdraw_proposal()
        return await self._tasks.stop(show)

    def _withdraw_proposal(self) -> None:
        self._means.questions.withdraw(self._means.questions.of(Proposal))
