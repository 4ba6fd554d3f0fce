"""Cases, verdicts and outcomes as ROS messages, and back."""

from system1_agent import msg

from ...vocabulary import (
    Attempt,
    Case,
    CaseKind,
    Decider,
    Hold,
    InputError,
    Mode,
    Outcome,
    Sequel,
    Verdict,
    seconds,
)
from .messages import to_stamp


def case_to_message(case: Case) -> msg.Case:
    return msg.Case(
        id=case.id,
        kind=case.kind.value,
        opened=to_stamp(case.opened),
        mode=case.mode.value,
        state=case.state,
        summary=case.summary,
        answers=[str(answer) for answer in case.answers],
        evidence=list(case.evidence),
        tried=[msg.Attempt(answer=str(one.answer), outcome=one.outcome) for one in case.tried],
        freer_side=case.freer_side,
        sensor=case.sensor,
        rule=case.rule,
        hold=case.hold.value,
        stops=bool(case.stops),
        releasable=bool(case.releasable),
        drop=bool(case.drop),
        blind_to_drops=bool(case.blind_to_drops),
    )


def case_from_message(message: msg.Case) -> Case:
    """Raises InputError for a kind, a mode or a hold that does not exist."""
    try:
        kind, mode, hold = CaseKind(message.kind), Mode(message.mode), Hold(message.hold)
    except ValueError as error:
        raise InputError(f"malformed case: {error}") from None
    return Case(
        id=message.id,
        kind=kind,
        opened=seconds(message.opened),
        mode=mode,
        summary=message.summary,
        answers=tuple(message.answers),
        evidence=tuple(message.evidence),
        tried=tuple(Attempt(one.answer, one.outcome) for one in message.tried),
        freer_side=message.freer_side,
        state=message.state,
        sensor=message.sensor,
        rule=message.rule,
        hold=hold,
        stops=message.stops,
        releasable=message.releasable,
        drop=message.drop,
        blind_to_drops=message.blind_to_drops,
    )


def verdict_to_message(verdict: Verdict) -> msg.Verdict:
    return msg.Verdict(
        case_id=verdict.case_id,
        answer=str(verdict.answer),
        by=verdict.by.value,
        reason=verdict.reason,
        took=float(verdict.took),
        model=verdict.model,
        prompt=verdict.prompt,
        reply=verdict.reply,
        prompt_tokens=verdict.prompt_tokens,
        answer_tokens=verdict.answer_tokens,
    )


def verdict_from_message(message: msg.Verdict) -> Verdict:
    """Raises InputError for a decider that does not exist, as in a cancelled goal's result."""
    try:
        by = Decider(message.by)
    except ValueError as error:
        raise InputError(f"malformed verdict: {error}") from None
    return Verdict(
        message.case_id,
        message.answer,
        by,
        message.reason,
        took=message.took,
        model=message.model,
        prompt=message.prompt,
        reply=message.reply,
        prompt_tokens=message.prompt_tokens,
        answer_tokens=message.answer_tokens,
    )


def outcome_to_message(outcome: Outcome) -> msg.Outcome:
    return msg.Outcome(
        stamp=to_stamp(outcome.time),
        case_id=outcome.case_id,
        answer=outcome.answer,
        by=outcome.by.value,
        result=outcome.result.value,
        detail=outcome.detail,
    )


def outcome_from_message(message: msg.Outcome) -> Outcome:
    """Raises InputError for a decider or a result that does not exist."""
    try:
        by, result = Decider(message.by), Sequel(message.result)
    except ValueError as error:
        raise InputError(f"malformed outcome: {error}") from None
    time = seconds(message.stamp)
    return Outcome(time, message.case_id, message.answer, by, result, message.detail)
