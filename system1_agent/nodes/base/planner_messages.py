"""Requests to a planner and its choices as ROS messages, and back."""

from __future__ import annotations

import json
from array import array

from system1_agent import msg
from system1_agent.action import Consult

from ...deliberation.planner.request import (
    MAX_TEXT_BYTES,
    Argument,
    Choice,
    Kind,
    Look,
    Option,
    PlannerAbsentError,
    PlannerBusyError,
    PlannerError,
    Request,
    Step,
)
from ...deliberation.text import printable

LOCAL_ACTION = "system1/planner/consult"
REFUSED = "refused"
_MAX_TOKENS = 2**32 - 1


def request_to_goal(request: Request, robot: str) -> Consult.Goal:
    return Consult.Goal(
        robot=robot,
        deadline=float(request.deadline),
        instructions=request.instructions,
        account=request.account,
        options=[
            msg.Option(
                name=option.name,
                consequence=option.consequence,
                arguments=[
                    msg.Argument(
                        name=one.name,
                        kind=one.kind.value,
                        doc=one.doc,
                        least=float(one.least),
                        most=float(one.most),
                        choices=list(one.choices),
                    )
                    for one in option.arguments
                ],
            )
            for option in request.options
        ],
        frame=array("B", request.frame),
        urgent=request.urgent,
        most_steps=request.most_steps,
        look=str(request.look or ""),
    )


def request_from_goal(goal: Consult.Goal) -> Request:
    """Raises PlannerError for a goal that is malformed or past the limits."""
    try:
        options = tuple(
            Option(
                option.name,
                option.consequence,
                tuple(
                    Argument(
                        one.name, Kind(one.kind), one.doc, one.least, one.most, (*one.choices,)
                    )
                    for one in option.arguments
                ),
            )
            for option in goal.options
        )
        frame = bytes(goal.frame)
        look = Look(goal.look) if goal.look else None
        return Request(
            goal.instructions,
            goal.account,
            options,
            goal.deadline,
            frame,
            goal.robot,
            goal.urgent,
            goal.most_steps,
            look,
        )
    except ValueError as error:
        raise PlannerError(f"malformed request: {error}") from None


def choice_to_result(choice: Choice) -> Consult.Result:
    return Consult.Result(
        option=choice.option,
        arguments=json.dumps(dict(choice.arguments)),
        further=json.dumps([[step.tool, dict(step.arguments)] for step in choice.further]),
        evidence=float(choice.evidence),
        reason=choice.reason,
        prompt_tokens=min(max(choice.prompt_tokens, 0), _MAX_TOKENS),
        answer_tokens=min(max(choice.answer_tokens, 0), _MAX_TOKENS),
        model=choice.model,
        prompt=printable(choice.prompt, 2 * MAX_TEXT_BYTES),
        reply=printable(choice.reply, MAX_TEXT_BYTES),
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
    return Choice(
        result.option,
        arguments,
        result.reason,
        result.prompt_tokens,
        result.answer_tokens,
        result.model,
        result.prompt,
        result.reply,
        further,
        result.evidence,
    )
