"""The robot's side of the planner: it holds the deadline, checks the choice, and gives rests."""

from __future__ import annotations

import asyncio
import math
import time
from dataclasses import replace

from ..text import printable, shorten
from .request import (
    MAX_TEXT_BYTES,
    Choice,
    Consult,
    PlannerBusyError,
    PlannerError,
    Progress,
    Request,
    Step,
)

FAILURES_BEFORE_REST = 3
MARGIN = 0.2  # s for an answer to travel one hop


class PlannerClient:
    def __init__(self, consult: Consult, rest: float) -> None:
        self.fault = ""  # of the last request
        self.consult = consult
        self._rest = rest
        self._failures = 0
        self._rests_until = -math.inf

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._rests_until

    async def choose(self, request: Request, progress: Progress) -> Choice:
        """One of the request's options, or PlannerError, in time whatever the planner does."""
        if self.is_resting:
            raise PlannerError(f"the planner is left alone after failing: {self.fault}")
        margin = min(MARGIN, request.deadline / 10)
        earlier = replace(request, deadline=request.deadline - 2 * margin)
        try:
            choice = await asyncio.wait_for(
                self.consult(earlier, progress), request.deadline - margin
            )
        except PlannerBusyError:
            raise
        except PlannerError as error:
            raise self._failure(str(error)) from None
        except asyncio.TimeoutError:
            raise self._failure(f"no answer from the planner in {request.deadline:.1f} s") from None
        if not request.admits(choice):
            raise self._failure("the planner chose what is not on offer")
        self._failures, self.fault = 0, ""
        # A model's words reach terminals and logs, where control characters are commands.
        first, *further = map(_printable, choice.steps)
        return replace(
            choice,
            arguments=first.arguments,
            further=tuple(further),
            reason=shorten(choice.reason, 200),
            model=shorten(choice.model, 200),
            prompt=printable(choice.prompt or request.text, 2 * MAX_TEXT_BYTES),
            reply=printable(choice.reply, 4000),
        )

    def _failure(self, fault: str) -> PlannerError:
        self.fault = shorten(fault, 300)
        self._failures += 1
        # After a rest the count stands, so a single failure starts the next.
        if self._failures >= FAILURES_BEFORE_REST:
            self._rests_until = time.monotonic() + self._rest
        return PlannerError(self.fault)


def _printable(step: Step) -> Step:
    given = step.arguments.items()
    return Step(step.tool, {n: shorten(v, 4000) if isinstance(v, str) else v for n, v in given})
