"""Decides a case: by the planner where it can, and else by the fallback, saying why."""

from __future__ import annotations

from dataclasses import replace

from ..vocabulary import Case, Decider, InputError, Verdict
from .adviser import Adviser
from .case_prompt import Background, case_request
from .consultation import PlannerError, Progress
from .fallback import fallback_verdict


async def decide(
    case: Case,
    background: Background,
    adviser: Adviser | None,
    deadline: float,
    progress: Progress,
) -> Verdict:
    if adviser is None:
        return _fall_back(case, "no planner is configured")
    if len(set(case.answers)) < 2:
        return _fall_back(case, "there is nothing to choose")
    progress("asking the planner")
    try:
        request = case_request(case, background, deadline)
    except InputError as error:
        return _fall_back(case, str(error))
    try:
        choice = await adviser.choose(request, progress)
    except (PlannerError, InputError) as error:
        return replace(_fall_back(case, str(error)), prompt=request.text, reply=str(error))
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


def _fall_back(case: Case, cause: str) -> Verdict:
    verdict = fallback_verdict(case)
    return replace(verdict, reason=f"{verdict.reason} ({cause})")
