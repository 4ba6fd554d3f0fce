"""The schema that holds a model to the options, and the check of what it then writes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Union

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from ..text import shorten
from .request import Argument, Choice, Kind, Option, Step

REASON_LENGTH = 100
_LITERAL: Any = Literal
_UNION: Any = Union
_LIST: Any = list


class InvalidAnswerError(Exception):
    """The message is written for the model, which gets it back."""


class AnswerForm:
    """For one choice."""

    def __init__(self, options: Sequence[Option]) -> None:
        self._has_arguments = any(option.arguments for option in options)
        self._calls = {option.name: _call(option) for option in options}
        names = _LITERAL[tuple(self._calls)]
        self._any_call = _UNION[tuple(self._calls.values())]
        # The reason comes first, so that the model thinks before it chooses.
        reason = Annotated[str, Field(max_length=REASON_LENGTH)]
        answer = self._any_call if self._has_arguments else names
        self.schema = _model("Answer", {"reason": reason, "answer": answer}).model_json_schema()
        self._name = _model("Name", {"name": names}, extra="ignore")
        self._plain = _model("Plain", {"answer": names}, extra="ignore")

    @property
    def example(self) -> str:
        answer = '{"name": "OPTION", "ARGUMENT": VALUE}' if self._has_arguments else '"OPTION"'
        return f'{{"reason": "WHY, BRIEFLY", "answer": {answer}}}'

    def read(self, text: str) -> Choice:
        data = _json_object(text)
        # A wordy reason is no ground for refusing a sound choice.
        reason = shorten(str(data.get("reason", "")), 2 * REASON_LENGTH)
        try:
            first, *further = self._steps(data)
        except ValidationError as error:
            faults = (f"{one['loc'][-1]}: {one['msg']}" for one in error.errors() if one["loc"])
            raise InvalidAnswerError(shorten("; ".join(faults), 300)) from None
        return Choice(first.tool, first.arguments, reason, further=tuple(further))

    def _steps(self, data: dict[str, Any]) -> list[Step]:
        if self._has_arguments:
            return [self._step(data.get("answer"))]
        return [Step(self._plain.model_validate(data).model_dump()["answer"])]

    def _step(self, answer: object) -> Step:
        call = answer if isinstance(answer, dict) else {"name": answer}
        name = self._name.model_validate(call).model_dump()["name"]
        arguments = self._calls[name].model_validate(call).model_dump(by_alias=True)
        return Step(arguments.pop("name"), arguments)


class PlanForm(AnswerForm):
    def __init__(self, options: Sequence[Option], most_steps: int) -> None:
        super().__init__(options)
        self._most_steps = most_steps
        steps: Any = (_LIST[self._any_call], Field(min_length=1))
        self.schema = create_model(
            "Plan", __config__=ConfigDict(extra="forbid"), steps=steps
        ).model_json_schema()

    @property
    def example(self) -> str:
        return '{"steps": [{"name": "OPTION", "ARGUMENT": VALUE}, ...]}'

    def _steps(self, data: dict[str, Any]) -> list[Step]:
        steps = data.get("steps")
        if not (isinstance(steps, list) and 0 < len(steps) <= self._most_steps):
            raise InvalidAnswerError(f"steps must be a list of 1 to {self._most_steps} options")
        return list(map(self._step, steps))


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


def _call(option: Option) -> type[BaseModel]:
    # Aliases, so that an argument may share a name with one of pydantic's own attributes.
    arguments = {
        f"argument_{number}": Annotated[_type(argument), Field(alias=argument.name)]
        for number, argument in enumerate(option.arguments)
    }
    return _model(option.name, {"name": _LITERAL[option.name], **arguments})


def _type(argument: Argument) -> Any:
    if argument.kind is Kind.NUMBER:
        return Annotated[float, Field(ge=argument.least, le=argument.most, allow_inf_nan=False)]
    if argument.kind is Kind.WORD:
        return _LITERAL[argument.choices]
    return Annotated[str, Field(max_length=int(argument.most))]


def _model(
    name: str, types: dict[str, Any], extra: Literal["forbid", "ignore"] = "forbid"
) -> type[BaseModel]:
    fields: dict[str, Any] = {key: (kind, ...) for key, kind in types.items()}
    return create_model(name, __config__=ConfigDict(extra=extra), **fields)
