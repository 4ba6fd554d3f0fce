"""The question that fits a case which has been left to the operator."""

from __future__ import annotations

from dataclasses import replace

from ...vocabulary import Case, CaseKind, Hold
from ...vocabulary.remedies import remedy
from ..text import inert
from .questions import Question

ABOUT_A_DROP = ("no drop", "unsafe")
ABOUT_THE_WAY = ("yes", "no")
ONLY_NEWS = ("ok",)  # no answer can free the robot


def question_about(summary: str, case: Case | None) -> Question:
    seen = inert(summary, 300).rstrip(".")
    seen = seen[:1].upper() + seen[1:]
    if case is None or case.summary != summary:
        return Question(f"{seen}. Is it safe to drive on?", ABOUT_THE_WAY)
    return replace(_question(seen, case), case_id=case.id)


def _question(seen: str, case: Case) -> Question:
    camera = case.sensor if case.releasable or case.drop else ""
    if case.drop:
        warning = 'It could fall there. Say "no drop" if you have looked and there is none.'
        return Question(f"{seen}. {warning}", ABOUT_A_DROP, camera)
    if case.kind is CaseKind.SENSOR:
        advice = "The robot goes on by itself once that sensor works."
        return Question(f"{seen}. Can you check its cable and its driver? {advice}", ONLY_NEWS)
    if case.kind is CaseKind.RULE:
        return Question(f"{seen}. No model could answer that. Can you look at it?", ONLY_NEWS)
    if case.kind is CaseKind.STATE:
        return Question(f"{seen}. What should the robot do next?", ONLY_NEWS)
    if case.kind is CaseKind.IMPACT or (case.hold is Hold.OUT_OF_VIEW and not case.releasable):
        return Question(f"{seen}. Has it gone, so that the way is free?", ABOUT_THE_WAY)
    if case.kind is CaseKind.STUCK and not case.releasable:
        return Question(
            f"{seen}. Can you free the robot? {remedy(case.rule, case.hold)}".strip(), ONLY_NEWS
        )
    if case.blind_to_drops:
        seen += ". That may be the edge of a drop, which none of its sensors measures"
    return Question(
        f"{seen}. Is that only floor, so that it is safe to drive on?", ABOUT_THE_WAY, camera
    )
