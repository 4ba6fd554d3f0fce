"""When the robot is held: the question that fits the case, and the words that free it."""

from __future__ import annotations

from functools import partial

from ...settings.missions import Meaning
from ...vocabulary import Case, CaseKind, Hold
from ...vocabulary.remedies import remedy
from ..text import inert
from .questions import YES_OR_NO, CaseQuestion
from .resources import MissionResources
from .result import MissionResult, done, failed, unclear


def question_about(summary: str, case: Case | None) -> CaseQuestion:
    seen = inert(summary, 300).rstrip(".")
    seen = seen[:1].upper() + seen[1:]
    if case is None or case.summary != summary:
        return CaseQuestion(f"{seen}. Is it safe to drive on?", YES_OR_NO)
    camera = case.sensor if case.releasable or case.drop else ""
    question = partial(CaseQuestion, answers=YES_OR_NO, camera=camera, case_id=case.id)
    if case.drop:
        warning = 'It could fall there. Say "no drop" if you have looked and there is none.'
        return question(f"{seen}. {warning}", answers=("no drop", "unsafe"), drop=True)
    if request := _call_for_help(case):
        return CaseQuestion(f"{seen}. {request}", ("ok",), releases=False)
    if case.kind is CaseKind.IMPACT or (case.hold is Hold.OUT_OF_VIEW and not case.releasable):
        return question(f"{seen}. Has it gone, so that the way is free?", camera="")
    if case.blind_to_drops:
        seen += ". That may be the edge of a drop, which none of its sensors measures"
    return question(f"{seen}. Is that only floor, so that it is safe to drive on?")


def _call_for_help(case: Case) -> str:
    """Empty for a case that a release can end."""
    match case.kind:
        case CaseKind.SENSOR:
            advice = "The robot goes on by itself once that sensor works."
            return f"Can you check its cable and its driver? {advice}"
        case CaseKind.RULE:
            return "No model could answer that. Can you look at it?"
        case CaseKind.STATE:
            return "What should the robot do next?"
        case CaseKind.STUCK if not case.releasable and case.hold is not Hold.OUT_OF_VIEW:
            return f"Can you free the robot? {remedy(case.rule, case.hold)}".strip()
    return ""


async def answer(
    means: MissionResources, question: CaseQuestion, meaning: Meaning | None, *, is_named: bool
) -> MissionResult:
    if meaning is Meaning.REFUSE or not question.releases:
        means.questions.answer(question)
        return done('It goes on once the cause has passed, unless you say "stop".')
    if not is_named and means.questions.may_be_mistaken(question):
        return unclear(f"The question is a new one: {means.questions.show(question)}")
    return await release(means, no_drop=meaning is Meaning.NO_DROP)


async def release(means: MissionResources, *, no_drop: bool) -> MissionResult:
    question, robot = means.questions.of(CaseQuestion), means.robot
    question = question if question and question.releases else None
    if question and question.drop and not no_drop:
        return unclear(means.questions.show(question))
    # The operator may call a drop none before being asked, but not in answer to something else.
    drop = question.drop if question else no_drop
    if question and question.case_id:
        response = await robot.answer(question.case_id, drop=drop)
    else:
        response = await robot.call("release_drop" if drop else "release")
    if question:
        means.questions.answer(question)
    return await _freed(means, *response, "Released.")


async def drive_without_zones(means: MissionResources) -> MissionResult:
    reply = "I will drive slowly and without zones, until I know where they are."
    return await _freed(means, *await means.robot.call("drive_without_zones"), reply)


async def reset(means: MissionResources) -> MissionResult:
    is_reset, refusal = await means.robot.call("reset")
    return done(f"Reset. {await means.robot.holding()}".strip()) if is_reset else failed(refusal)


async def _freed(means: MissionResources, worked: bool, refusal: str, reply: str) -> MissionResult:
    if not worked:
        return failed(refusal)
    return failed(held) if (held := await means.robot.holding()) else done(reply)
