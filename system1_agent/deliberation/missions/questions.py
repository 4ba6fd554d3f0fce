"""Questions for the operator, which stay open until they are answered or overtaken."""

from __future__ import annotations

import asyncio
import math
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from ...settings.missions import Meaning
from ..commands.parser import ANSWERS
from ..planner.request import Step

# Seconds for which words may still be meant for a question that has closed.
AFTER_WITHDRAWAL, AFTER_ANSWER = 120.0, 5.0
YES_OR_NO = ("yes", "no")


@dataclass(frozen=True, eq=False)
class Question:
    """As such, it is a mission's."""

    text: str
    answers: tuple[str, ...] = ()  # empty when any words will do
    camera: str = ""  # the one that shows what it is about
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:8])


class AgentQuestion(Question):
    """An outside agent asks it, so only an answer that names it counts."""


@dataclass(frozen=True, eq=False)
class CaseQuestion(Question):
    case_id: str = ""
    releases: bool = True  # or no answer can free the robot
    drop: bool = False


@dataclass(frozen=True, eq=False)
class Proposal(Question):
    """Steps that run only if the operator agrees."""

    steps: tuple[Step, ...] = ()
    phrase: str = ""  # the operator's, to be learnt; empty for the rest of a task that was paused


Q = TypeVar("Q", bound=Question)


class Questions:
    """One of each kind may be open."""

    def __init__(self, publish: Callable[[list[Question]], None]) -> None:
        self._publish = publish
        self._open: dict[Question, Callable[[str], None]] = {}  # with what takes its answer
        self._ambiguous_until = -math.inf
        self._shown: set[Question] = set()  # to the operator, since a question last closed

    @property
    def open(self) -> list[Question]:
        return list(self._open)

    def of(self, kind: type[Q]) -> Q | None:
        return next((one for one in self._open if type(one) is kind), None)

    def put(self, question: Question, take: Callable[[str], None] = lambda _: None) -> None:
        self.withdraw(self.of(type(question)))
        self._open[question] = take
        self._publish(self.open)

    async def ask(self, question: Question) -> str:
        """Waits for the answer. Cancelling the wait withdraws the question."""
        answers: asyncio.Queue[str] = asyncio.Queue()
        self.put(question, answers.put_nowait)
        try:
            return await answers.get()
        finally:
            self.withdraw(question)

    def answer(self, question: Question, text: str = "") -> None:
        if take := self._open.get(question):
            take(text)
        self.withdraw(question, AFTER_ANSWER)

    def withdraw(self, question: Question | None, ambiguous_for: float = AFTER_WITHDRAWAL) -> None:
        if question and self._open.pop(question, None):
            self._ambiguous_until = max(self._ambiguous_until, time.monotonic() + ambiguous_for)
            self._shown.clear()
            self._publish(self.open)

    def answered_by(self, meaning: Meaning | None) -> Question | None:
        """A mission's question comes first, so that a "yes" to it never releases a spot."""
        if (question := self.of(Question)) and meaning is not Meaning.RELEASE:
            return question
        case, proposal = self.of(CaseQuestion), self.of(Proposal)
        if meaning is Meaning.NO_DROP:
            return case or proposal
        return (proposal or case) if meaning in ANSWERS else None

    def show(self, question: Question) -> str:
        self._shown.add(question)
        return question.text

    def may_be_mistaken(self, question: Question) -> bool:
        """Whether an answer that names no question may have been meant for an earlier one."""
        return question not in self._shown and time.monotonic() < self._ambiguous_until
