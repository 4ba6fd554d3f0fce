"""The schema that holds a model to the options, and the check of what it then writes."""

from __future__ import annotations

import json
from typing import Any

from ..text import shorten
from .request import Choice, Option, Request, Step, object_schema

REASON_LENGTH = 100
_CALL = '{"name": "OPTION", "ARGUMENT": VALUE}'


class InvalidAnswerError(Exception):
    """The message is written for the model, which gets it back."""


class AnswerForm:
    """For one request: a plan, or one choice, which is a bare name if no option has arguments."""

    def __init__(self, request: Request) -> None:
        self._options = {option.name: option for option in request.options}
        self._most_steps = request.most_steps
        call = {"anyOf": list(map(_call_schema, request.options))}
        if request.most_steps:
            self.schema = object_schema({"steps": {"type": "array", "items": call, "minItems": 1}})
            self.example = f'{{"steps": [{_CALL}, ...]}}'
            return
        answer, example = (
            (call, _CALL)
            if any(option.arguments for option in request.options)
            else ({"type": "string", "enum": list(self._options)}, '"OPTION"')
        )
        # The reason comes first, so that the model thinks before it chooses.
        reason = {"type": "string", "maxLength": REASON_LENGTH}
        self.schema = object_schema({"reason": reason, "answer": answer})
        self.example = f'{{"reason": "WHY, BRIEFLY", "answer": {example}}}'

    def read(self, text: str) -> Choice:
        data, most = _json_object(text), self._most_steps
        calls = data.get("steps") if most else [data.get("answer")]
        if not (isinstance(calls, list) and 0 < len(calls) <= max(most, 1)):
            raise InvalidAnswerError(f"steps must be a list of 1 to {most} options")
        first, *further = map(self._step, calls)
        # A wordy reason is no ground for refusing a sound choice.
        reason = shorten(str(data.get("reason", "")), 2 * REASON_LENGTH)
        return Choice(first.tool, first.arguments, reason, further=tuple(further))

    def _step(self, call: Any) -> Step:
        if call is None:
            raise InvalidAnswerError("answer: Field required")
        arguments = dict(call) if isinstance(call, dict) else {"name": call}
        if not (option := self._options.get(str(arguments.pop("name", "")))):
            *others, last = map(repr, self._options)
            raise InvalidAnswerError(shorten(f"choose {', '.join(others)} or {last}", 300))
        if not option.admits(step := Step(option.name, arguments)):
            raise InvalidAnswerError(shorten(option.usage, 300))
        return step


def _call_schema(option: Option) -> dict[str, object]:
    arguments = {each.name: each.schema for each in option.arguments}
    return object_schema({"name": {"type": "string", "const": option.name}, **arguments})


def _json_object(text: str) -> dict[str, Any]:
    """Also from within a code fence, or after thoughts, where a server ignores the schema."""
    if not text.strip():
        raise InvalidAnswerError("the answer is empty")
    text = text.rpartition("</think>")[2]
    try:
        data, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        raise InvalidAnswerError("the answer is not one whole JSON object") from None
    return dict(data)
