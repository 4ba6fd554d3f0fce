"""Questions for the operator, which stay open until they are answered or overtaken."""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Question:
    text: str
    answers: tuple[str, ...] = ()  # empty when any words will do
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:8])


class Questions:
    def __init__(self, publish: Callable[[list[Question]], None]) -> None:
        self._publish = publish
        self._open: dict[Question, asyncio.Future[str]] = {}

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
            self._publish(self.open)

    def answer(self, question: Question, text: str) -> None:
        self._open[question].set_result(text)
