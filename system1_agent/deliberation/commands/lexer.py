"""Cuts a sentence into the meanings of the word list, numbers, places and unknown words."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from typing import NamedTuple

from ...settings.missions import Meaning
from .word_list import LETTER, WordList, any_of

NUMBER, FRACTION, COUNT, PLACE, COMMA, WORD = (
    "number",
    "fraction",
    "count",
    "place",
    "comma",
    "word",
)
GO = "go"  # a verb without a direction, before a length
METRES_IN = {
    Meaning.METRES: 1.0,
    Meaning.CENTIMETRES: 0.01,
    Meaning.MILLIMETRES: 0.001,
    Meaning.FEET: 0.3048,
    Meaning.INCHES: 0.0254,
}
_DIGITS = re.compile(r"(?:(?<!\w)-)?(?:\d+(?:[.,]\d\d?(?!\d)|\.\d+)?|(?<!\w)\.\d+)", re.ASCII)
_PAUSE = re.compile(r"[,.;!。、]")
_GAP = re.compile(r"[\s:?'\"…~]+|(?<=\w)-")
_UNKNOWN = re.compile(rf"{LETTER}+(?:'{LETTER}+)?|.", re.DOTALL)
_BETWEEN_NUMERALS = re.compile(r"[ -]?")


class Token(NamedTuple):
    kind: str  # a Meaning, or one of the kinds above
    text: str
    start: int
    value: float = 0.0


class Lexer:
    def __init__(self, words: WordList) -> None:
        self._words = words
        self._phrase = any_of([*words.meanings, *words.fractions, *words.counts])
        self._numeral = any_of([*words.numbers, *words.multipliers])
        self._right = words.pattern(Meaning.RIGHT)

    def tokens(self, plain: str, places: Collection[str] = ()) -> list[Token]:
        """Of a normalised text, without its fillers. The longest reading of each word wins."""
        place, at = any_of(places) if places else None, 0
        found: list[Token] = []
        while at < len(plain):
            if gap := _GAP.match(plain, at):
                at = gap.end()
                continue
            named = place and place.match(plain, at)
            readings = [
                Token(PLACE, named[0], at) if named else None,
                self._phrase_at(plain, at, found[-1].kind if found else ""),
                self._number_at(plain, at),
            ]
            token = max(filter(None, readings), key=lambda each: len(each.text), default=None)
            if token is None:
                other = _UNKNOWN.match(plain, at)
                assert other
                token = Token(COMMA if _PAUSE.match(other[0]) else WORD, other[0], at)
            found.append(token)
            at += len(token.text)
        return self._without_fillers(found)

    def _phrase_at(self, plain: str, at: int, after: str) -> Token | None:
        words, match = self._words, self._phrase.match(plain, at)
        if not match:
            return None
        for kind, values in ((FRACTION, words.fractions), (COUNT, words.counts)):
            if match[0] in values:
                return Token(kind, match[0], at, values[match[0]])
        # In "turn right now", the right belongs to the turn.
        if after == Meaning.TURN and (side := self._right.match(plain, at)):
            return Token(Meaning.RIGHT, side[0], at)
        return Token(words.meanings[match[0]], match[0], at)

    def _number_at(self, plain: str, at: int) -> Token | None:
        if digits := _DIGITS.match(plain, at):
            return Token(NUMBER, digits[0], at, float(digits[0].replace(",", ".")))
        words, end = self._words, at
        total, last, room, decimals = 0.0, 0.0, math.inf, 0
        while gap := _BETWEEN_NUMERALS.match(plain, end):
            start = gap.end() + 4 * (room == 100 and plain.startswith("and ", gap.end()))
            if not decimals and (point := words.point.match(plain, start)):
                start, decimals = point.end() + plain.startswith(" ", point.end()), 1
            if not (numeral := self._numeral.match(plain, start)):
                break
            value, times = words.numbers.get(numeral[0]), words.multipliers.get(numeral[0])
            if decimals and value is not None and value < 10:
                total, decimals = total + value / 10**decimals, decimals + 1
            elif not decimals and times and last < 10:
                total, last, room = total - last + (last or 1) * times, 0.0, times
            elif not decimals and value is not None and value < room:
                total, last, room = total + value, value, 10 if value >= 20 or not value else 0
            else:
                break
            end = numeral.end()
        return Token(NUMBER, plain[at:end], at, total) if end > at else None

    def _without_fillers(self, tokens: list[Token]) -> list[Token]:
        """An article counts as one before a unit, as in "a metre", but not in "half a metre"."""
        kept: list[Token] = []
        for at, token in enumerate(tokens):
            ahead = [each.kind for each in tokens[at + 1 : at + 4]]
            is_one = (
                self._words.articles.fullmatch(token.text)
                and set(ahead[:1]) & {*METRES_IN, Meaning.SECONDS, Meaning.CIRCLE}
                and not (kept and kept[-1].kind == FRACTION)
            )
            has_length = bool(METRES_IN.keys() & ahead)
            is_turned = Meaning.TURN in [each.kind for each in kept[-2:]]
            if is_one:
                kept.append(token._replace(kind=NUMBER, value=1.0))
            elif self._words.roughly.fullmatch(token.text) and is_turned:
                is_amount = {NUMBER, FRACTION, Meaning.CIRCLE}.intersection(ahead[:2])
                kept += [] if is_amount else [token._replace(kind=Meaning.TURN_AROUND)]
            elif token.kind == Meaning.AGREE and self._words.motion_verbs.match(token.text):
                is_move = has_length or Meaning.A_BIT in ahead[:1]  # as in "go ahead 1 m"
                kept.append(token._replace(kind=Meaning.FORWARD) if is_move else token)
            elif token.kind != Meaning.FILLER:
                kept.append(token)
            elif self._words.motion_verbs.fullmatch(token.text) and has_length:
                kept.append(token._replace(kind=GO))
        return kept
