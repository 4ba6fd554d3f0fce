"""What a decider is, and how a list of them is asked."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Coroutine, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from ...vocabulary import Case, Verdict
from ..planner.request import Progress


@dataclass
class Inquiry:
    """One case on its way down the list."""

    case: Case
    deadline: float  # s from its start
    progress: Progress
    started: float = field(default_factory=time.monotonic)
    # Why the last decider gave no answer, and what it had asked and been told.
    why_passed: str = ""
    prompt: str = ""
    reply: str = ""

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started


class CaseDecider(Protocol):
    def answer(self, inquiry: Inquiry) -> Verdict | Awaitable[Verdict | None] | None:
        """None passes the case on. A decider that has to wait for something is a coroutine."""


def decide(deciders: Sequence[CaseDecider], inquiry: Inquiry) -> Coroutine[Any, Any, Verdict]:
    """Asks each in turn. Those before the first coroutine are asked at once, on this thread."""
    for number, decider in enumerate(deciders, 1):
        if (answer := decider.answer(inquiry)) is not None:
            return _await_verdict(answer, deciders[number:], inquiry, inquiry.elapsed)
    raise AssertionError("the last decider must answer every case")


async def _await_verdict(
    answer: Verdict | Awaitable[Verdict | None],
    rest: Sequence[CaseDecider],
    inquiry: Inquiry,
    took: float,
) -> Verdict:
    if isinstance(answer, Verdict):
        return replace(answer, took=took)
    if verdict := await answer:
        return replace(verdict, took=inquiry.elapsed)
    return await decide(rest, inquiry)
