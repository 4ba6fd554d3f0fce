"""Settles a camera's case by narrow questions about the frame that caused it."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable

from ...settings import Settings
from ...vocabulary import Case, CaseKind, Decider, HabitAnswer, MarkedFrame, Skill, Verdict
from ..planner.client import PlannerClient
from ..planner.request import Choice, Look, Option, PlannerError, Request
from ..second_look.cut_outs import cut_out, in_question
from .decider import Inquiry

FrameOf = Callable[[Case], Awaitable[MarkedFrame | None]]
_ANSWERS = (Option("yes", "it is blocked"), Option("no", "it is free floor"))
LEAST_TIME = 0.05  # s


def joined(chance: float, evidence: float) -> float:
    """System 1's chance of a hazard, after a look."""
    odds = (chance + 1e-3) / (1 - chance + 1e-3) * math.exp(min(evidence, 50.0))
    return odds / (1 + odds)


class SecondLookDecider:
    def __init__(self, client: PlannerClient | None, frame_of: FrameOf, settings: Settings) -> None:
        self._client, self._frame_of, self._settings = client, frame_of, settings

    async def answer(self, inquiry: Inquiry) -> Verdict | None:
        case = inquiry.case
        ways = [self._is_floor] * self._may_release(case) + [self._way_round] * _may_go_round(case)
        if not (self._client and ways and (frame := await self._frame_of(case))):
            return None
        inquiry.progress("taking a second look")
        for way in ways:
            try:
                if verdict := await way(inquiry, frame):
                    return verdict
            except PlannerError:
                continue  # the planner's diagnostic tells why
        return None

    def _may_release(self, case: Case) -> bool:
        trusted = self._settings.planner.may_overrule_camera
        return case.may_be_looked_at(trusted=trusted) and HabitAnswer.RELEASE not in _tried(case)

    async def _is_floor(self, inquiry: Inquiry, frame: MarkedFrame) -> Verdict | None:
        if not (marks := in_question(frame)):
            return None  # what the case is about is not in the picture
        look = await self._look(inquiry, frame, Look.FLOOR)
        free = 1 - joined(max(mark.hazard_chance for mark in marks), look.evidence)
        if look.evidence >= 0 or free < self._settings.confidence.sure:
            return None
        reason = f"it is floor, with a chance of {free:.2f}"
        return _verdict(inquiry.case, HabitAnswer.RELEASE, reason, look)

    async def _way_round(self, inquiry: Inquiry, frame: MarkedFrame) -> Verdict | None:
        case = inquiry.case
        looks = {
            side: await self._look(inquiry, frame, side)
            for side in (Look.LEFT, Look.RIGHT)
            if f"go_round_{side}" not in _tried(case)
        }
        side = min(looks, key=lambda each: looks[each].evidence)
        if looks[side].evidence < 0:
            return _verdict(case, f"go_round_{side}", f"the {side} looks free", looks[side])
        turn = f"turn_{case.freer_side}"
        if turn in case.answers and turn not in _tried(case):
            return _verdict(case, turn, "no way round looks free", looks[side])
        return None

    async def _look(self, inquiry: Inquiry, frame: MarkedFrame, look: Look) -> Choice:
        assert self._client
        left = min(inquiry.deadline - inquiry.elapsed, self._settings.planner.describer_timeout)
        if left < LEAST_TIME:
            raise PlannerError("no time is left for a look")
        request = Request("", "", _ANSWERS, left, cut_out(frame, look), urgent=True, look=look)
        return await self._client.choose(request, inquiry.progress)


def _may_go_round(case: Case) -> bool:
    """Only after waiting, since much passes by itself."""
    untried = {Skill.GO_ROUND_LEFT, Skill.GO_ROUND_RIGHT} & set(case.answers) - _tried(case)
    is_the_cameras = case.kind in (CaseKind.DOUBT, CaseKind.BLOCKED) and not case.drop
    return is_the_cameras and bool(untried) and Skill.WAIT in _tried(case)


def _tried(case: Case) -> set[str]:
    return {attempt.answer for attempt in case.tried}


def _verdict(case: Case, answer: str, reason: str, look: Choice) -> Verdict:
    return Verdict(case.id, str(answer), Decider.SECOND_LOOK, reason, model=look.model)
