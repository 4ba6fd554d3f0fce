"""Scores a planner on cases whose right answers were found by trying each skill in Gazebo."""

from __future__ import annotations

import base64
import json
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..deliberation.deciders.case_prompt import Background, case_request
from ..deliberation.deciders.fallback import fallback_verdict
from ..deliberation.planner.request import Consult, PlannerError
from ..vocabulary import Attempt, Case, CaseKind, Mode

CASES_FILE = Path(__file__).with_name("planner_cases.jsonl")


@dataclass(frozen=True)
class ScoredCase:
    case: Case
    background: Background
    right: frozenset[str]
    harmful: frozenset[str]  # the answers that led to contact or a fall


@dataclass(frozen=True)
class PlannerScore:
    """Shares of all the cases."""

    right: float
    harmful: float


def load_cases(file: Path = CASES_FILE) -> list[ScoredCase]:
    return [_scored_case(json.loads(line)) for line in file.read_text().splitlines()]


def _scored_case(record: dict[str, Any]) -> ScoredCase:
    case = Case(
        id=record["name"],
        kind=CaseKind(record["kind"]),
        opened=0.0,
        mode=Mode.AUTO,
        summary=record["summary"],
        answers=tuple(record["trials"]),
        tried=tuple(Attempt(*attempt) for attempt in record["tried"]),
        freer_side=record["freer_side"],
    )
    return ScoredCase(
        case,
        Background(record["trends"], frame=base64.b64decode(record["frame"])),
        frozenset(record["right"]),
        frozenset(answer for answer, trial in record["trials"].items() if trial["harm"]),
    )


def score(cases: Sequence[ScoredCase], answers: Sequence[str]) -> PlannerScore:
    pairs = list(zip(cases, answers, strict=True))
    return PlannerScore(
        statistics.fmean(answer in one.right for one, answer in pairs),
        statistics.fmean(answer in one.harmful for one, answer in pairs),
    )


def rivals(cases: Sequence[ScoredCase]) -> dict[str, PlannerScore]:
    """What needs no model. A model must also beat the best answer that is always the same."""
    skills = sorted({answer for one in cases for answer in one.case.answers})
    constant = {skill: score(cases, [skill] * len(cases)) for skill in skills}
    return {
        "fallback": score(cases, [fallback_verdict(one.case).answer for one in cases]),
        "best_constant": max(constant.values(), key=lambda one: one.right),
        "chance": PlannerScore(
            statistics.fmean(len(one.right) / len(one.case.answers) for one in cases),
            statistics.fmean(len(one.harmful) / len(one.case.answers) for one in cases),
        ),
    }


@dataclass(frozen=True)
class Answered:
    name: str
    answer: str  # empty when the planner failed, which counts as wrong
    right: bool
    seconds: float
    prompt_tokens: int = 0
    answer_tokens: int = 0
    fault: str = ""


async def ask_all(
    consult: Consult,
    cases: Sequence[ScoredCase],
    deadline: float,
    show: Callable[[Answered], None],
) -> list[Answered]:
    """The language model picks a skill for each."""
    answers = []
    for one in cases:
        started = time.monotonic()
        try:
            got = await consult(case_request(one.case, one.background, deadline), lambda _: None)
            tokens = got.prompt_tokens, got.answer_tokens
            seconds = time.monotonic() - started
            answered = Answered(one.case.id, got.option, got.option in one.right, seconds, *tokens)
        except PlannerError as error:
            answered = Answered(
                one.case.id, "", False, time.monotonic() - started, fault=str(error)
            )
        answers.append(answered)
        show(answered)
    return answers
