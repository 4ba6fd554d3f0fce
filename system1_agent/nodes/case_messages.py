"""Cases and verdicts as ROS messages, and back."""

from rclpy.time import Time

from system1_agent import msg

from ..vocabulary import Attempt, Case, CaseKind, Decider, InputError, Mode, Verdict


def case_to_message(case: Case) -> msg.Case:
    return msg.Case(
        id=case.id,
        kind=case.kind.value,
        opened=Time(seconds=max(case.opened, 0.0)).to_msg(),
        mode=case.mode.value,
        state=case.state,
        summary=case.summary,
        answers=[str(answer) for answer in case.answers],
        evidence=list(case.evidence),
        tried=[msg.Attempt(answer=str(one.answer), outcome=one.outcome) for one in case.tried],
        freer_side=case.freer_side,
    )


def case_from_message(message: msg.Case) -> Case:
    """Raises InputError for a kind or a mode that does not exist."""
    try:
        kind, mode = CaseKind(message.kind), Mode(message.mode)
    except ValueError as error:
        raise InputError(f"malformed case: {error}") from None
    return Case(
        id=message.id,
        kind=kind,
        opened=message.opened.sec + message.opened.nanosec / 1e9,
        mode=mode,
        summary=message.summary,
        answers=tuple(message.answers),
        evidence=tuple(message.evidence),
        tried=tuple(Attempt(one.answer, one.outcome) for one in message.tried),
        freer_side=message.freer_side,
        state=message.state,
    )


def verdict_to_message(verdict: Verdict) -> msg.Verdict:
    return msg.Verdict(
        case_id=verdict.case_id,
        answer=str(verdict.answer),
        by=verdict.by.value,
        reason=verdict.reason,
    )


def verdict_from_message(message: msg.Verdict) -> Verdict:
    """Raises InputError for a decider that does not exist, as in a cancelled goal's result."""
    try:
        by = Decider(message.by)
    except ValueError as error:
        raise InputError(f"malformed verdict: {error}") from None
    return Verdict(message.case_id, message.answer, by, message.reason)
