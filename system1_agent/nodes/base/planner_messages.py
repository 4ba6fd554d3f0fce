"""A planner's requests, choices and faults as the action `Consult` carries them."""

from __future__ import annotations

import json

from system1_agent.action import Consult

from ...deliberation.planner.request import (
    MAX_TEXT_BYTES,
    Choice,
    Look,
    PlannerAbsentError,
    PlannerBusyError,
    PlannerError,
    Request,
    Step,
)
from ...deliberation.text import printable
from .records import from_message, to_message

LOCAL_ACTION = "system1/planner/consult"
REFUSED = "refused"
_MAX_TOKENS = 2**32 - 1


def request_from_goal(goal: Consult.Goal) -> Request:
    """Raises PlannerError for a goal that is malformed or past the limits."""
    try:
        return from_message(Request, goal, look=Look(goal.look) if goal.look else None)
    except ValueError as error:
        raise PlannerError(str(error)) from None


def choice_to_result(choice: Choice) -> Consult.Result:
    return to_message(
        Consult.Result,
        choice,
        arguments=json.dumps(dict(choice.arguments)),
        further=json.dumps([[step.tool, dict(step.arguments)] for step in choice.further]),
        prompt_tokens=min(max(choice.prompt_tokens, 0), _MAX_TOKENS),
        answer_tokens=min(max(choice.answer_tokens, 0), _MAX_TOKENS),
        prompt=printable(choice.prompt, 2 * MAX_TEXT_BYTES),
        reply=printable(choice.reply, MAX_TEXT_BYTES),
        fault="",
        busy=False,
    )


def error_to_result(error: PlannerError) -> Consult.Result:
    """Only a refusal has a reason, which tells it from a failure."""
    if isinstance(error, PlannerAbsentError):
        return Consult.Result(fault=str(error), reason=REFUSED)
    return Consult.Result(fault=str(error), busy=isinstance(error, PlannerBusyError))


def choice_from_result(result: Consult.Result | None) -> Choice:
    """Raises the planner's fault, if it had one."""
    if result is None or not result.option:
        fault = (result and result.fault) or "the planner dropped the request"
        if result and result.reason == REFUSED:
            raise PlannerAbsentError(fault)
        raise (PlannerBusyError if result and result.busy else PlannerError)(fault)
    try:
        arguments = dict(json.loads(result.arguments or "{}"))
        further = tuple(
            Step(tool, dict(given)) for tool, given in json.loads(result.further or "[]")
        )
    except (ValueError, TypeError, RecursionError):
        raise PlannerError("the planner's arguments are not a JSON object") from None
    return from_message(Choice, result, arguments=arguments, further=further)
