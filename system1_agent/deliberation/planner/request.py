"""What a robot asks of a planner: a choice among options, a plan of them, or a second look."""

from __future__ import annotations

import math
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import cast

from ...vocabulary import InputError, Word
from ...vocabulary.frames import MAX_FRAME_BYTES

MAX_TEXT_BYTES = 16_000
MAX_STEPS = 200
MAX_OPTIONS = 300
MAX_ARGUMENTS = 8
MAX_DEADLINE = 300.0

Value = float | str
Progress = Callable[[str], None]


class Kind(Word):
    NUMBER = "number"
    WORD = "word"
    TEXT = "text"


@dataclass(frozen=True)
class Argument:
    """Flat and bounded, because small models get nested and open arguments wrong."""

    name: str
    kind: Kind
    doc: str
    least: float = 0.0
    most: float = 0.0  # of a number, or the characters of a text
    choices: tuple[str, ...] = ()
    default: Value | None = None  # what a user's rule passes; a planner always gives a value

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", self.name) or self.name == "name":
            raise InputError(f"an argument cannot be called {self.name!r}")
        if not (math.isfinite(self.most - self.least) and self.least <= self.most):
            raise InputError(f"{self.name} needs finite bounds, the least first")
        if self.kind is Kind.WORD and not self.choices:
            raise InputError(f"{self.name} has no choices")
        if self.kind is Kind.TEXT and not 1 <= self.most <= 1000:
            raise InputError(f"{self.name} must allow from 1 to 1000 characters")

    @classmethod
    def number(
        cls, name: str, doc: str, least: float, most: float, default: float | None = None
    ) -> Argument:
        return cls(name, Kind.NUMBER, doc, least, most, default=default)

    @classmethod
    def word(cls, name: str, doc: str, *choices: str, default: str | None = None) -> Argument:
        return cls(name, Kind.WORD, doc, choices=choices, default=default)

    @classmethod
    def text(cls, name: str, doc: str, most: int = 120, default: str | None = None) -> Argument:
        return cls(name, Kind.TEXT, doc, most=most, default=default)

    def admits(self, value: object) -> bool:
        if self.kind is Kind.NUMBER:
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            return is_number and self.least <= cast(float, value) <= self.most
        if self.kind is Kind.WORD:
            return value in self.choices
        return isinstance(value, str) and len(value) <= self.most

    @property
    def schema(self) -> dict[str, object]:
        """The same bounds, as JSON Schema."""
        if self.kind is Kind.NUMBER:
            return {"type": "number", "minimum": self.least, "maximum": self.most}
        if self.kind is Kind.WORD:
            return {"type": "string", "enum": list(self.choices)}
        return {"type": "string", "maxLength": int(self.most)}

    def __str__(self) -> str:
        bounds = {
            Kind.NUMBER: f"{self.least:g} to {self.most:g}",
            Kind.WORD: " or ".join(self.choices),
            Kind.TEXT: "text",
        }
        return f"{self.name} ({bounds[self.kind]}): {self.doc}"


@dataclass(frozen=True)
class Option:
    name: str
    consequence: str
    arguments: tuple[Argument, ...] = ()

    def __post_init__(self) -> None:
        if len(self.arguments) > MAX_ARGUMENTS:
            raise InputError(f"{self.name} has more than {MAX_ARGUMENTS} arguments")

    def admits(self, step: Step) -> bool:
        return (
            self.name == step.tool
            and set(step.arguments) == {argument.name for argument in self.arguments}
            and all(one.admits(step.arguments[one.name]) for one in self.arguments)
        )

    @property
    def usage(self) -> str:
        return f"{self.name} takes {'; '.join(map(str, self.arguments)) or 'no arguments'}"

    def __str__(self) -> str:
        return "\n    ".join([f"- {self.name}: {self.consequence}", *map(str, self.arguments)])


def object_schema(properties: Mapping[str, object]) -> dict[str, object]:
    """Of an object that has all of these and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


class Look(Word):
    """The part of a frame about which a second look is asked."""

    FLOOR = "floor"
    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True)
class Step:
    tool: str
    arguments: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class Choice:
    option: str
    arguments: Mapping[str, Value] = field(default_factory=dict)
    reason: str = ""
    prompt_tokens: int = 0
    answer_tokens: int = 0
    model: str = ""
    prompt: str = ""  # as the model got it
    reply: str = ""  # as the model wrote it
    further: tuple[Step, ...] = ()  # of a plan
    evidence: float = 0.0  # of a look: what it adds to the log odds that the way is blocked

    @property
    def steps(self) -> tuple[Step, ...]:
        return Step(self.option, self.arguments), *self.further


@dataclass(frozen=True)
class Request:
    instructions: str  # the same every time, and first, so that the model's cache holds it
    account: str
    options: tuple[Option, ...]
    deadline: float  # s from now
    frame: bytes = b""  # a JPEG
    robot: str = ""
    urgent: bool = False  # the robot waits for it in a case
    most_steps: int = 0  # above zero, it asks for a plan
    look: Look | None = None

    def __post_init__(self) -> None:
        if not 0 < self.deadline <= MAX_DEADLINE:
            raise InputError(f"the deadline must be above 0 and at most {MAX_DEADLINE:g} s")
        if not 0 < len(self.options) <= MAX_OPTIONS:
            raise InputError(f"there must be from 1 to {MAX_OPTIONS} options")
        if len(f"{self.instructions}{self.account}{self.menu}".encode()) > MAX_TEXT_BYTES:
            raise InputError(f"the text is longer than {MAX_TEXT_BYTES} bytes")
        if not 0 <= self.most_steps <= MAX_STEPS:
            raise InputError(f"a plan may have at most {MAX_STEPS} steps")
        if len(self.frame) > MAX_FRAME_BYTES:
            raise InputError(f"the frame is larger than {MAX_FRAME_BYTES} bytes")

    @property
    def menu(self) -> str:
        return "\n".join(map(str, self.options))

    @property
    def text(self) -> str:
        return f"{self.instructions}\n\n{self.account}\nOptions:\n{self.menu}"

    def admits(self, choice: Choice) -> bool:
        """The robot's own check, since a planner may be any node on the graph."""
        return (
            len(choice.steps) <= max(self.most_steps, 1)
            and all(any(each.admits(step) for each in self.options) for step in choice.steps)
            and math.isfinite(choice.evidence)
        )


class PlannerError(Exception):
    """No valid choice came. The message says why, and what fixes it where that is known."""


class PlannerBusyError(PlannerError):
    """Other robots came first. The model was not tried, so this counts as no failure."""


class PlannerAbsentError(PlannerBusyError):
    """Nothing serves such requests, so waiting would not help."""


Consult = Callable[[Request, Progress], Awaitable[Choice]]
