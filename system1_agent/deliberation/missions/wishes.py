"""What a request asks for, as far as its numbers, directions and places show that."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from ...settings.missions import Meaning
from ..commands import lexer
from ..commands.grammar import (
    MOST_REPEATS,
    IncompleteError,
    amount_of,
    degrees_of,
    metres_of,
    without_count,
)
from ..commands.lexer import METRES_IN, Token
from ..commands.parser import CommandParser
from ..planner.request import Step, Value
from .options import tool_options

ANY = math.nan
_NAMED = {Meaning.COME_BACK: "come_back", Meaning.DOCK: "dock", Meaning.UNDOCK: "undock"}
_NAMED[Meaning.GO_TO_START] = "come_back"  # a plan's start is where the robot sets off


class Wish(NamedTuple):
    """One clause. Without tools, the clause says nothing that System 1 can read."""

    words: str
    tools: tuple[str, ...] = ()  # any of which would serve
    value: Value = ANY
    numbers: tuple[float, ...] = ()  # of a clause that cannot be read

    @property
    def is_open(self) -> bool:
        """Whether the words give neither an amount nor a place."""
        return not isinstance(self.value, str) and math.isnan(self.value)

    def as_step(self) -> Step | None:
        """None if the words leave the tool or its amount open. A half turn may go either way."""
        options = [each for each in tool_options(0) if each.name in self.tools]
        if len(options) != 1 and not (options and self.value == 180):
            return None
        arguments = {argument.name: self.value for argument in options[0].arguments}
        return None if arguments and self.is_open else Step(options[0].name, arguments)

    def is_met_by(self, step: Step) -> bool:
        given = next(iter(step.arguments.values()), ANY)
        if isinstance(self.value, str) or isinstance(given, str):
            return step.tool in self.tools and given == self.value
        is_same = math.isnan(self.value) or math.isclose(given, self.value, rel_tol=0.03)
        return step.tool in self.tools and is_same


def wishes_in(plain: str, parser: CommandParser, places: Collection[str]) -> list[Wish]:
    return [wish for clause in _clauses(plain, parser, places) for wish in _wishes(*clause)]


def _clauses(
    plain: str, parser: CommandParser, places: Collection[str]
) -> Iterator[tuple[list[Token], str]]:
    tokens = parser.lexer.tokens(plain, places)
    clause: list[Token] = []
    start = 0
    for at, token in enumerate([*tokens, Token(lexer.COMMA, "", len(plain))]):
        is_after_amount = at and tokens[at - 1].kind in (lexer.NUMBER, *METRES_IN)
        if token.kind not in (Meaning.THEN, lexer.COMMA):
            clause.append(token)
        elif not (is_after_amount and _is_and_a_half(tokens[at:])):
            if {each.kind for each in clause} - {Meaning.AGREE, Meaning.STOP}:
                yield clause, plain[start : token.start].strip()
            clause, start = [], token.start + len(token.text)


def _is_and_a_half(tokens: list[Token]) -> bool:
    kinds = [token.kind for token in tokens[:3]]
    return kinds[:2] == [Meaning.THEN, lexer.FRACTION] and Meaning.TURN not in kinds


def _wishes(clause: list[Token], words: str) -> list[Wish]:
    tokens, count = without_count(clause)
    kinds = [token.kind for token in tokens]
    found = []
    if kinds.count(lexer.NUMBER) < 2 and count in range(1, MOST_REPEATS + 1):
        with suppress(IncompleteError):
            found = list(_readings(tokens))
    wish = Wish(words, *found[0]) if len(found) == 1 else None
    has_number = lexer.NUMBER in kinds or lexer.FRACTION in kinds
    # A number beside a place, or without a unit, is one of something else.
    if not wish or (has_number and (wish.is_open or isinstance(wish.value, str))):
        return [Wish(words, numbers=_numbers(tokens))]
    return [wish] * int(count)


def _readings(tokens: list[Token]) -> Iterator[tuple[tuple[str, ...], Value]]:
    kinds = {token.kind for token in tokens}
    has_length, sides = bool(kinds & METRES_IN.keys()), kinds & {Meaning.LEFT, Meaning.RIGHT}
    yield from ((("go_to",), token.text) for token in tokens if token.kind == lexer.PLACE)
    yield from (((tool,), ANY) for meaning, tool in _NAMED.items() if meaning in kinds)
    if Meaning.SECONDS in kinds:
        yield ("wait",), amount_of(tokens)
    metres = metres_of(tokens, ANY) if has_length else ANY
    if Meaning.BACK_UP in kinds and (has_length or not kinds & {lexer.PLACE, *_NAMED}):
        yield ("back_up",) if has_length else ("back_up", "come_back"), metres
    if Meaning.FORWARD in kinds or (has_length and Meaning.BACK_UP not in kinds):
        yield ("forward",) if has_length else ("forward", "approach"), metres
    for side in sides:
        if Meaning.GO_ROUND in kinds:
            yield (f"go_round_{side}",), ANY
        else:
            yield (f"turn_{side}",), ANY if Meaning.A_BIT in kinds else degrees_of(tokens, 90.0)
    if not sides and kinds & {Meaning.TURN_AROUND, Meaning.DEGREES, Meaning.CIRCLE}:
        yield ("turn_left", "turn_right"), degrees_of(tokens, ANY)


def _numbers(tokens: list[Token]) -> tuple[float, ...]:
    """Lengths in metres."""
    following = [*(token.kind for token in tokens[1:]), ""]
    return tuple(
        token.value * METRES_IN.get(unit, 1.0)  # type: ignore[call-overload]
        for token, unit in zip(tokens, following, strict=False)
        if token.kind in (lexer.NUMBER, lexer.FRACTION)
    )
