"""The grammar of orders. Its terminals are meanings, so it serves every language."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import lark

from ...settings.missions import Meaning
from ..planner.request import Step
from . import lexer
from .lexer import METRES_IN, Token
from .word_list import WordList

USUAL_METRES, USUAL_DEGREES = 0.3, 90.0
A_BIT_METRES, A_BIT_DEGREES = 0.15, 20.0
MOST_DEGREES, MOST_REPEATS, MOST_SECONDS = 360.0, 10, 600.0
MOST_BACKWARDS = 0.8  # m; the arbiter backs up only over ground that it has just crossed
SLOWLY = {"pace": "slowly"}

_RULES = """
    orders: AGREE? THEN* _item (THEN+ _item)* (THEN+ STOP)?
    _item: order | repeat
    repeat: order count | count order | side count TURN
    count: COUNT | NUMBER TIMES

    order: FORWARD+ length? | length FORWARD+ | A_BIT FORWARD A_BIT
        | BACK_UP+ length? | length BACK_UP+ | A_BIT BACK_UP A_BIT
        | _turning angle? | angle _turning | TURN angle side
        | side angle TURN | A_BIT _turning A_BIT
        | TURN_AROUND side? | _turning TURN_AROUND
        | TURN angle | angle TURN | amount CIRCLE
        | GO_ROUND side | side GO_ROUND
        | STOP duration
        | GO_TO PLACE | GO_TO WORD+ | GO_TO side
        | GO_TO? DOCK+ | UNDOCK | COME_BACK | GO_TO_START
        | WANDER A_BIT? | RESUME
        | SLOW_DOWN A_BIT? | A_BIT SLOW_DOWN | SPEED_UP A_BIT? | A_BIT SPEED_UP
    _turning: TURN side | side TURN | side

    side: LEFT | RIGHT
    length: A_BIT | amount _unit | NUMBER _unit THEN? FRACTION
    angle: A_BIT | amount DEGREES? | amount CIRCLE | TURN FRACTION TURN
    duration: amount SECONDS
    amount: NUMBER | FRACTION | NUMBER THEN FRACTION
    _unit: METRES | CENTIMETRES | MILLIMETRES | FEET | INCHES
"""
_ALONE = (
    Meaning.DOCK,
    Meaning.UNDOCK,
    Meaning.COME_BACK,
    Meaning.GO_TO_START,
    Meaning.WANDER,
    Meaning.RESUME,
    Meaning.SLOW_DOWN,
    Meaning.SPEED_UP,
)
_OPPOSITE = {"forward": "back_up", "turn_left": "turn_right"}
_OPPOSITE |= {back: forth for forth, back in _OPPOSITE.items()}


class IncompleteError(Exception):
    """The order is well formed, but cannot be meant so. The message asks back."""


class _Tokens(lark.lexer.Lexer):
    def __init__(self, _: object) -> None:
        """The tokens are given, so it needs no configuration."""

    def lex(self, tokens: Any) -> Iterator[lark.Token]:
        for number, token in enumerate(tokens):
            yield lark.Token(token.kind.upper(), number)


@cache
def _parser() -> lark.Lark:
    kinds = [*Meaning, lexer.NUMBER, lexer.FRACTION, lexer.COUNT, lexer.PLACE, lexer.WORD]
    declared = " ".join(kind.upper() for kind in kinds)
    return lark.Lark(f"{_RULES}\n%declare {declared}", start="orders", lexer=_Tokens)


def parse_orders(tokens: Sequence[Token], plain: str, words: WordList) -> list[Step] | None:
    """None unless every token is accounted for. "Slowly" holds for every move of the sentence."""
    if not any(token.kind == Meaning.SLOWLY for token in tokens):
        return _parse(tokens, plain, words)
    rest = [token for token in tokens if token.kind != Meaning.SLOWLY]
    if {token.kind for token in rest} <= {lexer.COMMA, Meaning.A_BIT, Meaning.SLOW_DOWN}:
        return [Step("slow_down")]
    while rest and rest[0].kind in (lexer.COMMA, Meaning.THEN):
        rest.pop(0)
    if (steps := _parse(rest, plain, words)) is None:
        return None
    if any(step.tool not in (*_OPPOSITE, "wait") for step in steps):  # which set no pace
        return [Step("slow_down"), *steps]
    return [Step(s.tool, {**s.arguments, **SLOWLY}) if s.tool in _OPPOSITE else s for s in steps]


def _parse(tokens: Sequence[Token], plain: str, words: WordList) -> list[Step] | None:
    """A comma parts two orders if it can."""
    inner = list(tokens)
    for end in (0, -1):
        while inner and inner[end].kind == lexer.COMMA:
            inner.pop(end)
    # "Go 2 m" is forward, unless the sentence goes on to say otherwise.
    plain_go = [token for token in inner if token.kind != lexer.GO]
    for reading in (
        _replaced(plain_go, lexer.COMMA, Meaning.THEN),
        [token for token in plain_go if token.kind != lexer.COMMA],
        _replaced(_replaced(inner, lexer.COMMA, Meaning.THEN), lexer.GO, Meaning.FORWARD),
    ):
        try:
            tree = _parser().parse(reading)  # type: ignore[arg-type]
        except lark.LarkError:
            continue
        items = [child for child in tree.children if isinstance(child, lark.Tree)]
        steps: list[Step] = []
        for order in ([reading[leaf.value] for leaf in _leaves(item)] for item in items):
            is_return = steps and len(order) == 1 and words.returning.fullmatch(order[0].text)
            steps += [_way_back(steps)] if is_return else _steps(order, plain)
        # A move ends at rest by itself, but after these the robot would drive on.
        goes_on = steps[-1].tool in ("slow_down", "speed_up", "wander", "resume", "wait")
        return steps + [Step("stop")] * (goes_on and reading[-1].kind == Meaning.STOP)
    return None


def _way_back(steps: list[Step]) -> Step:
    first, *others = [step for step in steps if step.tool != "wait"] or steps
    is_far = first.tool == "forward" and float(first.arguments["metres"]) > MOST_BACKWARDS
    is_simple = first.tool in _OPPOSITE and not (others or is_far)
    return Step(_OPPOSITE[first.tool], first.arguments) if is_simple else Step("come_back")


def _replaced(tokens: list[Token], kind: str, other: str) -> list[Token]:
    return [token._replace(kind=other) if token.kind == kind else token for token in tokens]


def _leaves(tree: Any) -> Iterator[Any]:
    for child in tree.children:
        yield from _leaves(child) if isinstance(child, lark.Tree) else [child]


def _steps(order: list[Token], plain: str) -> list[Step]:
    order, count = without_count(order)
    if not (float(count).is_integer() and 1 <= count <= MOST_REPEATS):
        raise IncompleteError(f"How often? It repeats an order up to {MOST_REPEATS} times.")
    return [_step(order, plain)] * int(count)


def without_count(order: Sequence[Token]) -> tuple[list[Token], float]:
    for at, token in enumerate(order):
        if token.kind == lexer.COUNT:
            return [*order[:at], *order[at + 1 :]], token.value
        if token.kind == Meaning.TIMES and at and order[at - 1].kind == lexer.NUMBER:
            return [*order[: at - 1], *order[at + 1 :]], order[at - 1].value
    return list(order), 1


def _step(order: list[Token], plain: str) -> Step:
    kinds = {token.kind for token in order}
    side = "left" if Meaning.LEFT in kinds else "right" if Meaning.RIGHT in kinds else ""
    if alone := next((meaning for meaning in _ALONE if meaning in kinds), None):
        return Step(alone.value)
    if Meaning.GO_ROUND in kinds:
        return Step(f"go_round_{side}")
    if Meaning.GO_TO in kinds and not side:
        return Step(
            "go_to", {"place": plain[order[1].start : order[-1].start + len(order[-1].text)]}
        )
    if Meaning.STOP in kinds:
        return Step("wait", {"seconds": _within(amount_of(order), MOST_SECONDS, "seconds")})
    if kinds & {Meaning.FORWARD, Meaning.BACK_UP}:
        metres = metres_of(order, USUAL_METRES)
        tool = "forward" if Meaning.FORWARD in kinds else "back_up"
        return Step(tool, {"metres": _within(metres, math.inf, "metres")})
    degrees = _within(degrees_of(order, USUAL_DEGREES), MOST_DEGREES, "degrees")
    if not side and degrees % 180:
        raise IncompleteError('Left or right? Say, for example, "turn left 90 degrees".')
    return Step(f"turn_{side or 'left'}", {"degrees": degrees})


def amount_of(order: Sequence[Token]) -> float:
    """The grammar leaves at most a number and a fraction, as in "one and a half"."""
    return sum(token.value for token in order if token.kind in (lexer.NUMBER, lexer.FRACTION))


def metres_of(order: Sequence[Token], default: float) -> float:
    kinds = {token.kind for token in order}
    if unit := next((size for kind, size in METRES_IN.items() if kind in kinds), 0.0):
        return round(amount_of(order) * unit, 6)
    return A_BIT_METRES if Meaning.A_BIT in kinds else default


def degrees_of(order: Sequence[Token], default: float) -> float:
    kinds = {token.kind for token in order}
    if not kinds & {lexer.NUMBER, lexer.FRACTION}:
        usual = A_BIT_DEGREES if Meaning.A_BIT in kinds else default
        return 180.0 if Meaning.TURN_AROUND in kinds else usual
    if Meaning.CIRCLE in kinds or (lexer.FRACTION in kinds and Meaning.DEGREES not in kinds):
        return amount_of(order) * 360
    if Meaning.DEGREES not in kinds and amount_of(order) < 10:  # "one turn" is not one degree
        raise IncompleteError('By how many degrees? Say, for example, "turn left 90 degrees".')
    return amount_of(order)


def _within(value: float, most: float, unit: str) -> float:
    if not (0 < value <= most and math.isfinite(value)):
        limit = f", up to {most:g}" if most < math.inf else ""
        raise IncompleteError(f"How many {unit}? It must be more than none{limit}.")
    return float(value)
