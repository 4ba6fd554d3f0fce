"""Puts a case to the language model."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from ...vocabulary import Case, Decider, InputError, Verdict
from ..planner.client import PlannerClient
from ..planner.request import PlannerError
from .case_prompt import Background, case_request
from .decider import Inquiry


class PlannerDecider:
    def __init__(
        self, client: PlannerClient, background: Callable[[Case], Awaitable[Background]]
    ) -> None:
        self._client, self._background = client, background

    async def answer(self, inquiry: Inquiry) -> Verdict | None:
        case = inquiry.case
        if len(set(case.answers)) < 2:
            inquiry.why_passed = "there is nothing to choose"
            return None
        inquiry.progress("asking the planner")
        try:
            background = await self._background(case)
            request = case_request(case, background, inquiry.deadline - inquiry.elapsed)
            inquiry.prompt = request.text
            choice = await self._client.choose(request, inquiry.progress)
        except (PlannerError, InputError) as error:
            inquiry.why_passed, inquiry.reply = str(error), str(error) if inquiry.prompt else ""
            return None
        return Verdict(
            case.id,
            choice.option,
            Decider.PLANNER,
            choice.reason,
            model=choice.model,
            prompt=choice.prompt,
            reply=choice.reply,
            prompt_tokens=choice.prompt_tokens,
            answer_tokens=choice.answer_tokens,
        )
