"""What a decider is, and how a list of them is asked."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from ...vocabulary import Case, Verdict
from ..planner.request import Progress
from .fallback import fallback_verdict


@dataclass
class Inquiry:
    """One case on its way down the list."""

    case: Case
    deadline: float  # s from its start
    progress: Progress
    started: float = field(default_factory=time.monotonic)
    # Why the last decider gave no answer, and what it had asked and been told.
    why_passed: str = "no planner is configured"
    prompt: str = ""
    reply: str = ""

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started


class CaseDecider(Protocol):
    async def answer(self, inquiry: Inquiry) -> Verdict | None:
        """None passes the case on."""


async def decide(deciders: Sequence[CaseDecider], inquiry: Inquiry) -> Verdict:
    """Asks each in turn, and last the fallback, which answers every case."""
    for decider in deciders:
        if verdict := await decider.answer(inquiry):
            return replace(verdict, took=inquiry.elapsed)
    verdict = fallback_verdict(inquiry.case)
    reason = f"{verdict.reason} ({inquiry.why_passed})"
    return replace(
        verdict, reason=reason, took=inquiry.elapsed, prompt=inquiry.prompt, reply=inquiry.reply
    )
