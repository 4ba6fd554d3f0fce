"""Where the operator's words arrive, and are handed to whatever they are meant for."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from ...settings.missions import Meaning
from ...settings.planner import Backend
from ...vocabulary import Case, Event, InputError, Mode, Move, Order
from ...vocabulary.orders import next_stop, out_of_date
from ...vocabulary.remedies import STILL_HELD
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
    steps_of,
)
from ..commands.suggestions import Suggestions
from ..commands.word_list import normalise
from ..deciders.case_prompt import Background
from ..memory.phrases import phrase_of
from ..planner.client import PlannerClient
from ..planner.request import Step
from ..text import inert, mask
from . import forgetting, knowledge, queries
from .case_questions import ABOUT_A_DROP, ABOUT_THE_WAY, question_about
from .executor import Executor
from .mission import Mission, Proposal
from .moves import ShowProgress
from .options import in_words
from .questions import Question
from .resources import MissionResources
from .result import MissionOutcome, MissionResult, done, failed, unclear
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
PROPOSAL_LASTS = 120.0  # s
JUST_NOW = Given()
GO_ON = (Step("resume"),)
_CONFIRM = ("yes", "no")
_PACE = ("slow_down", "speed_up")


class Dispatcher:
    def __init__(
        self, means: MissionResources, suggestions: Suggestions, client: PlannerClient | None
    ) -> None:
        self._means, self._suggestions, self._tasks = means, suggestions, Tasks(means)
        self._client = client if means.settings.planner.backend != Backend.NONE else None
        self._asking: asyncio.Task[str] | None = None
        self._proposed: tuple[Proposal, Question, asyncio.Task[str]] | None = None
        self._docking: asyncio.Task[None] | None = None
        self._case: Case | None = None  # the latest
        self.say: Callable[[str], None] = lambda _: None  # what nobody has asked about

    async def tell(
        self, text: str, show: ShowProgress, question_id: str = "", given: Given = JUST_NOW
    ) -> MissionResult:
        """Cancelling it stops the robot."""
        robot = self._means.robot
        last_stop = given.last_stop or robot.last_stop()
        try:
            if self._means.parser.stops.is_stop(text):
                self._withdraw_proposal()
                return await self._stop(show)
            understood = (
                None if len(text) > MAX_LENGTH and self._is_moving else self._understand(text)
            )
            if isinstance(understood, Say) and understood.meaning in QUERIES:
                return done(await self._query(understood.meaning))
            known = robot.last_stop()
            if why := out_of_date(robot.now(), given.stamp, min(last_stop, known), known):
                # Words that may mean "stop" never expire.
                if not (
                    self._means.parser.stops.begins_with_stop(text) or self._pauses(understood)
                ):
                    return failed(f"That was not obeyed, because {why}. Say it again.")
                self._withdraw_proposal()
                return await self._stop(show)
            return await self._obey(text, understood, question_id, show, last_stop)
        except (InputError, ToolError) as error:
            return failed(str(error))

    async def _obey(
        self,
        text: str,
        understood: Understood | None,
        question_id: str,
        show: ShowProgress,
        last_stop: int,
    ) -> MissionResult:
        parser = self._means.parser
        if answered := await self._answer(text, understood, question_id, show, last_stop):
            return answered
        if not (isinstance(understood, Steps) and _is_pace(understood.steps)):
            self._withdraw_proposal()
        stopped = ""
        # "Stop at the door" is better taken for a stop than ignored while a model thinks.
        if not isinstance(understood, Say) and parser.stops.begins_with_stop(text):
            stopped, last_stop = f"{(await self._stop(show)).reply} ", next_stop(last_stop)
        elif self._pauses(understood):
            rest, last_stop = await self._tasks.pause(show), next_stop(last_stop)
            if (
                understood
                or len(text) > MAX_LENGTH
                or not (self._client and parser.orders_motion(text))
            ):
                return await self._ask_to_go_on(text, rest)
        match understood:
            case Say():
                return await self._hear(understood, show)
            case Unclear(question_back) if not stopped:
                return unclear(question_back)
            case Steps(steps):
                return await self._carry_out(steps, show, last_stop)
        result = await self._guess(text, show, last_stop, has_stopped=bool(stopped))
        return replace(result, reply=stopped + result.reply)

    def task(self) -> str:
        """The one that is under way, if any."""
        return self._tasks.goal

    @property
    def _is_moving(self) -> bool:
        """On an order, and not for its driver."""
        return bool(self._tasks.goal) or self._means.robot.wanders()

    def _pauses(self, understood: Understood | None) -> bool:
        """What is not understood during a move, such as "that is far enough", may mean "stop"."""
        if isinstance(understood, Say):
            is_against = understood.meaning in (Meaning.REFUSE, Meaning.UNDO)
            return self._is_moving and (understood.is_guess or is_against)
        return self._is_moving and not isinstance(understood, Steps)

    async def _ask_to_go_on(self, text: str, rest: tuple[Step, ...]) -> MissionResult:
        paused = f'I have stopped, because I did not understand "{inert(mask(text), 80)}".'
        if not rest:
            return unclear(f"{paused} What should I do?")
        left = "" if rest == GO_ON else f" with: {in_words(rest)}"
        return await self._propose(Proposal("", rest, f"{paused} Shall I go on{left}?"))

    def take_case(self, case: Case) -> None:
        self._case = case

    def take_event(self, event: Event) -> None:
        means = self._means
        if event.name in ("operator_needed", "operator_not_needed") and self._asking:
            self._asking.cancel()
        if event.name == "operator_needed":
            self._withdraw_proposal()  # a "yes" for the one must not start the other
            question = question_about(event.detail, self._case)
            self._asking = asyncio.create_task(means.questions.ask(question))
        elif event.name == "emergency_stop":
            self._withdraw_proposal()
            self._tasks.end()  # a base that docks by itself hears of it in no other way
        elif (
            event.name == "told_to_stop" and not event.time < self._tasks.began <= means.robot.now()
        ):
            # News of a stop can come late, and must not end what was ordered after it.
            self.take_order(Order(event.detail, Move.STOP))
        elif event.name == "return_to_dock" and means.settings.dock.when_low:
            self._docking = asyncio.create_task(self._dock_by_itself())

    def take_order(self, order: Order) -> None:
        """Someone else's order, such as a stop sent straight to the arbiter, ends the task."""
        if self._means.orders.is_mine(order) or order.move in (Move.RESUME, *_PACE):
            return
        self._withdraw_proposal()
        self._tasks.end()

    async def background(self, case: Case) -> Background:
        robot, goal = self._means.robot, self._tasks.goal
        lines, latest, _ = await robot.evidence()
        # The case also names the sensors that never spoke.
        heard = {judgment.sensor for judgment in latest}
        unheard = [
            f"now, {line}" for line in case.evidence if re.split("[ :]", line)[0] not in heard
        ]
        notes = knowledge.recall(self._means, f"{case.summary} {goal}")
        return Background([*unheard, *lines], goal, notes, robot.frame())

    def _understand(self, text: str) -> Understood | None:
        """Stored files that cannot be read cost only what is in them."""
        means, places, steps = self._means, {}, None
        with suppress(InputError):
            places = means.places.all()
        with suppress(InputError):
            steps = means.phrases.all().get(phrase_of(text[:MAX_LENGTH]))
        understood = means.parser.understand(text, places)
        return meaning_of(steps) if steps else understood

    async def _query(self, meaning: Meaning) -> str:
        means = self._means
        if meaning is not Meaning.STATUS:
            return queries.ANSWERS[meaning](means)
        try:
            lines = [(await means.robot.call("status"))[1]]
        except InputError:
            lines = ["the arbiter is silent"]
        lines += [f"under way: {self._tasks.goal}"] * bool(self._tasks.goal)
        if self._client and self._client.fault:
            lines.append(f"planner: {self._client.fault}")
        lines += [f"question: {means.questions.show(each)}" for each in means.questions.open]
        return "\n".join(lines)

    async def _answer(
        self,
        text: str,
        understood: Understood | None,
        question_id: str,
        show: ShowProgress,
        last_stop: int,
    ) -> MissionResult | None:
        """None if the text answers no question."""
        questions = self._means.questions
        meaning = understood.meaning if isinstance(understood, Say) else None
        if understood == Steps(GO_ON) and self._proposed and not self._proposed[0].text:
            meaning = Meaning.AGREE  # to go on after a pause
        if asked := next((one for one in questions.open if one.is_agents), None):
            if question_id == asked.id:
                questions.answer(asked, text)
                return done("The agent has your answer.")
            if not question_id and meaning in (Meaning.AGREE, Meaning.REFUSE):
                return unclear(f"Answer an agent on the page, or with --question {asked.id}.")
        fitting = [
            one
            for one in questions.open
            if question_id in ("", one.id)
            and not one.is_agents
            and (meaning in ANSWERS if one.answers else meaning is not Meaning.RELEASE)
        ]
        if question_id and all(one.id != question_id for one in questions.open):
            return failed("that question is no longer open, so nothing was done")
        if not fitting:
            return None
        # A mission's question comes first, so that a "yes" to it never releases a spot.
        proposed = self._proposed[1] if self._proposed and meaning is not Meaning.NO_DROP else None
        question = min(fitting, key=lambda one: (bool(one.answers), one is not proposed))
        if not question.answers:
            questions.answer(question, text)
            return done(f"Answered: {question.text}")
        if self._proposed and question is self._proposed[1]:
            questions.answer(question, text)
            return (
                await self._confirm(self._proposed[0], show, last_stop)
                if meaning is Meaning.AGREE
                else done("I did nothing.")
            )
        if meaning is Meaning.REFUSE or question.answers not in (ABOUT_A_DROP, ABOUT_THE_WAY):
            questions.answer(question, text)
            return done('It goes on once the cause has passed, unless you say "stop".')
        if not question_id and questions.may_be_mistaken(question):
            return unclear(f"The question is a new one: {questions.show(question)}")
        return await self._release(question, drop=meaning is Meaning.NO_DROP)

    async def _release(self, question: Question | None, *, drop: bool) -> MissionResult:
        questions, robot = self._means.questions, self._means.robot
        if question and question.answers == ABOUT_A_DROP and not drop:
            return unclear(questions.show(question))
        # The operator may call a drop none before being asked, but not in answer to something else.
        is_drop = drop and (question is None or question.answers == ABOUT_A_DROP)
        if question and question.case_id:
            is_released, message = await robot.answer(question.case_id, drop=is_drop)
        else:
            is_released, message = await robot.call("release_drop" if is_drop else "release")
        if question and question in questions.open:
            questions.answer(question, Meaning.AGREE)
        return _unless_held("Released.", message) if is_released else failed(message)

    async def _hear(self, said: Say, show: ShowProgress) -> MissionResult:
        means, meaning = self._means, said.meaning
        match meaning:
            case Meaning.REMEMBER:
                return knowledge.remember(means, said.text)
            case Meaning.FORGET:
                return await forgetting.forget(means, said.text)
            case Meaning.NAME_PLACE | Meaning.EXTEND_PLACE:
                return await knowledge.name_place(
                    means, said.text, extends=meaning is Meaning.EXTEND_PLACE
                )
            case Meaning.KEEP_OUT:
                return await knowledge.keep_out(means, said.text)
            case Meaning.ALLOW:
                return await forgetting.allow(means, said.text)
            case Meaning.UNDO:
                return await forgetting.undo(means)
            case Meaning.RESET:
                is_reset, message = await means.robot.call("reset")
                return done(f"Reset. {_held(message)}".strip()) if is_reset else failed(message)
            case Meaning.WITHOUT_ZONES:
                is_waived, message = await means.robot.call("drive_without_zones")
                reply = "I will drive slowly and without zones, until I know where they are."
                return _unless_held(reply, message) if is_waived else failed(message)
            case Meaning.RELEASE | Meaning.NO_DROP:
                asked = (
                    q for q in means.questions.open if q.answers in (ABOUT_A_DROP, ABOUT_THE_WAY)
                )
                return await self._release(next(asked, None), drop=meaning is Meaning.NO_DROP)
        if meaning not in MODES:
            return unclear("No question is open. What should I do?")
        return await self._change_mode(Mode(meaning.removesuffix("_mode")), show)

    async def _change_mode(self, mode: Mode, show: ShowProgress) -> MissionResult:
        robot = self._means.robot
        if mode is robot.mode():
            return done(f"The mode is {mode} already.")
        if self._tasks.end() or mode is Mode.AUTO:  # or it would begin to wander
            await self._stop(show)
            await robot.set_mode(mode)
            return done(f'The mode is {mode}. The robot stands until you say "resume" or a move.')
        await robot.set_mode(mode)
        return done(
            f"The mode is {mode}.{' Nothing guards the robot now.' * (mode is Mode.OBSERVE)}"
        )

    async def _stop(self, show: ShowProgress) -> MissionResult:
        self._tasks.end()
        return await Executor(self._means, show, None).run(STOP.steps)

    async def _carry_out(
        self, steps: Sequence[Step], show: ShowProgress, last_stop: int, *, goes_on: bool = False
    ) -> MissionResult:
        means, tools = self._means, [step.tool for step in steps]
        if tools == ["resume"] and self._tasks.goal and not means.robot.is_stopped():
            return done("It is under way.")
        if tools == ["stop"]:
            return await self._stop(show)
        if _is_pace(steps):
            return await Executor(means, show, None).run(steps)
        result = await self._tasks.run(
            in_words(steps), show, lambda executor: executor.run(steps), last_stop, goes_on=goes_on
        )
        if tools in (["resume"], ["wander"]) and result.outcome is MissionOutcome.DONE:
            held = _held((await means.robot.call("status"))[1])
            if held and (tools == ["wander"] or means.robot.wanders()):
                held = "It has to find a free way first, and then sets off by itself."
            return replace(result, reply=f"{result.reply} {held}".strip())
        return result

    async def _guess(
        self, text: str, show: ShowProgress, last_stop: int, *, has_stopped: bool
    ) -> MissionResult:
        """For what is no plain command. Only a plan that satisfies the editor runs unasked."""
        means, client = self._means, self._client
        result: MissionResult | Proposal | None = self._suggest(
            text, self._suggestions.by_spelling(text, means.places.all())
        )
        is_held = has_stopped or (means.robot.is_stopped() and not means.parser.orders_motion(text))
        if client and not result and not is_held:
            result = await self._tasks.run(
                mask(text),
                show,
                lambda executor: Mission(text, means, client, executor).run(),
                last_stop,
            )
        result = result or self._suggest(text, self._suggestions.by_intent(text))
        result = result or (unclear(STAYS_STOPPED) if client else failed(NO_PLANNER))
        return await self._propose(result) if isinstance(result, Proposal) else result

    def _suggest(self, text: str, guess: str) -> Proposal | None:
        if not guess:
            return None
        steps = steps_of(self._means.parser.understand(guess, self._means.places.all()))
        return Proposal(text, steps, f"Did you mean: {in_words(steps)}?")

    async def _propose(self, proposal: Proposal) -> MissionResult:
        self._withdraw_proposal()
        question = Question(proposal.question, _CONFIRM)
        asking = asyncio.create_task(self._means.questions.ask(question))
        asyncio.get_running_loop().call_later(PROPOSAL_LASTS, asking.cancel)
        self._proposed = proposal, question, asking
        await asyncio.sleep(0)  # so that the question is open before the reply is out
        return unclear(proposal.question)

    def _withdraw_proposal(self) -> None:
        if self._proposed:
            self._proposed[2].cancel()
            self._proposed = None

    async def _confirm(
        self, proposal: Proposal, show: ShowProgress, last_stop: int
    ) -> MissionResult:
        means, plain, learnt = self._means, normalise(proposal.text), ""
        if not proposal.text:
            return await self._carry_out(proposal.steps, show, last_stop, goes_on=True)
        meant = meaning_of(proposal.steps)
        # A negation or a question must never come to move the robot unasked.
        if isinstance(meant, Say) or not (
            means.parser.forbids(plain) or means.parser.is_question(plain)
        ):
            try:
                means.phrases.learn(proposal.text, proposal.steps)
                learnt = (
                    f'\nI have learnt that phrase. To drop it, say "forget {phrase_of(plain)}".'
                )
            except InputError as error:
                learnt = f"\nThe phrase was not learnt: {error}"
        if isinstance(meant, Say):
            return done(await self._query(meant.meaning) + learnt)
        result = await self._carry_out(proposal.steps, show, last_stop)
        return replace(result, reply=result.reply + learnt)

    async def _dock_by_itself(self) -> None:
        robot = self._means.robot
        last_stop = robot.last_stop()
        if robot.is_stopped() or robot.mode() in (None, Mode.OBSERVE):
            self.say(
                "the battery is low, but a robot that is stopped or only observes does not dock"
            )
            return
        self.say("the battery is low, so the robot goes to its dock")
        try:
            result = await self._carry_out([Step("dock")], lambda *_: None, last_stop)
        except InputError as error:
            result = failed(str(error))
        self.say(f"docking {result.outcome}: {result.reply}")


def _held(status: str) -> str:
    return next((line for line in status.splitlines() if line.startswith(STILL_HELD)), "")


def _unless_held(reply: str, status: str) -> MissionResult:
    return failed(held) if (held := _held(status)) else done(reply)


def _is_pace(steps: Sequence[Step]) -> bool:
    """Such steps are taken beside whatever is under way or proposed."""
    return all(step.tool in _PACE for step in steps)
