"""Questions for the operator, which stay open until they are answered or overtaken."""

from __future__ import annotations

import asyncio
import math
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

# Seconds for which words may still be meant for a question that has closed.
AFTER_WITHDRAWAL, AFTER_ANSWER = 120.0, 5.0


@dataclass(frozen=True)
class Question:
    text: str
    answers: tuple[str, ...] = ()  # empty when any words will do
    camera: str = ""  # the one that shows what it is about
    case_id: str = ""  # of the case that it is about
    is_agents: bool = False  # an outside agent asks it, so only an answer that names it counts
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:8])


class Questions:
    def __init__(self, publish: Callable[[list[Question]], None]) -> None:
        self._publish = publish
        self._open: dict[Question, asyncio.Future[str]] = {}
        self._ambiguous_until = -math.inf
        self._shown: set[Question] = set()  # to the operator, since a question last closed

    @property
    def open(self) -> list[Question]:
        return [question for question, answer in self._open.items() if not answer.done()]

    async def ask(self, question: Question) -> str:
        """Waits for the answer. Cancelling the wait withdraws the question."""
        answer = self._open[question] = asyncio.get_running_loop().create_future()
        self._publish(self.open)
        try:
            return str(await answer)
        finally:
            del self._open[question]
            lasts = AFTER_WITHDRAWAL if answer.cancelled() else AFTER_ANSWER
            self._ambiguous_until = max(self._ambiguous_until, time.monotonic() + lasts)
            self._shown.clear()
            self._publish(self.open)

    def answer(self, question: Question, text: str) -> None:
        self._open[question].set_result(text)

    def show(self, question: Question) -> str:
        self._shown.add(question)
        return question.text

    def may_be_mistaken(self, question: Question) -> bool:
        """Whether an answer that names no question may have been meant for an earlier one."""
        return question not in self._shown and time.monotonic() < self._ambiguous_until
