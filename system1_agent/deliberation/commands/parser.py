"""Recognises plain commands without a model.

A text is a command only if all of it is accounted for, so "don't stop at the door" is no stop.
A stop is the exception: "can you stop the motors" is one, whatever follows the word.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from ...settings.missions import Meaning
from ...vocabulary import InputError, Move
from .word_list import WordList, any_of, normalise, tidy

MAX_LENGTH = 500
USUAL_BACK_UP = 0.3
_NUMBER = r"(?P<number>-?(?:\d+(?:[.,]\d\d?(?!\d)|\.\d+)?|\.\d+))"
_GAP = re.compile(r"[\s,.!;:?'\"。、…~]*")
_CLAUSE_END = re.compile(r"[,.!;:。、…\u2013\u2014]| - ")
_UNITS = {Meaning.METRES: 1.0, Meaning.CENTIMETRES: 0.01}
_MOVES = (Meaning.FORWARD, Meaning.BACK_UP, Meaning.TURN, Meaning.TURN_AROUND, Meaning.WANDER)
_SAID = (Meaning.STATUS, Meaning.RELEASE, Meaning.AGREE, Meaning.REFUSE, Meaning.NO_DROP)
_BARE = {Meaning.RESUME: Move.RESUME, Meaning.WANDER: Move.WANDER}


@dataclass(frozen=True)
class MotionCommand:
    move: Move
    amount: float = 0.0


@dataclass(frozen=True)
class Say:
    meaning: Meaning  # status, release, agree, refuse, no_drop, remember or forget
    text: str = ""


@dataclass(frozen=True)
class Unclear:
    question: str


Understood = MotionCommand | Say | Unclear


class CommandParser:
    def __init__(self, words: WordList) -> None:
        self._words = words
        phrases = any_of([*words.meanings, *words.numbers])
        self._token = re.compile(f"{_NUMBER}|{phrases.pattern}")
        self._stop = words.pattern(Meaning.STOP)
        self._openers = {one: words.pattern(one) for one in (Meaning.REMEMBER, Meaning.FORGET)}
        self._moves = words.pattern(*_MOVES)
        self._orders = words.pattern(
            Meaning.STOP, Meaning.FORWARD, Meaning.BACK_UP, Meaning.TURN, Meaning.WANDER
        )

    def understand(self, text: str) -> Understood | None:
        """None for what takes a planner. Raises InputError for a text that is too long."""
        if len(text) > MAX_LENGTH:
            raise InputError(f"the text has {len(text)} characters, and {MAX_LENGTH} is the most")
        plain = normalise(text)
        if not plain:
            return Say(Meaning.STATUS)
        clauses = [clause for clause in _CLAUSE_END.split(plain) if clause.strip()] or [plain]
        # "Stop, there is a cat!" must not wait for a model.
        if any(self._is_stop(clause) for clause in {clauses[0], clauses[-1]}):
            return MotionCommand(Move.STOP)
        for meaning, opener in self._openers.items():
            if found := opener.match(plain):
                return _about(meaning, tidy(text)[found.end() :].strip(" ,:"))
        if tokens := self._tokens(plain):
            return _command(*tokens)
        if len(clauses) == 1 and self._is_statement(plain):
            return Say(Meaning.REMEMBER, tidy(text))
        return None

    def begins_with_stop(self, text: str) -> bool:
        return bool(self._stop.match(self._without_openers(normalise(text))))

    def orders_motion(self, text: str) -> bool:
        order = self._without_openers(normalise(text))
        return bool(self._words.motion_verbs.match(order) or self._moves.match(order))

    def _without_openers(self, plain: str) -> str:
        plain = plain.lstrip(" ,")
        while opener := self._words.openers.match(plain):
            plain = plain[opener.end() :].lstrip(" ,")
        return plain

    def _is_stop(self, clause: str) -> bool:
        tokens = self._tokens(clause)
        if tokens and set(tokens[0]) - {Meaning.AGREE, Meaning.REFUSE} == {Meaning.STOP}:
            return True
        order = self._without_openers(clause)
        if not (stop := self._stop.match(order)):
            return False
        rest = order[stop.end() :]
        goes_on = " and " in rest and (
            self._moves.search(rest) or self._words.motion_verbs.search(rest)
        )
        return not (goes_on or self._words.conditions.search(rest))

    def _is_statement(self, plain: str) -> bool:
        return bool(
            self._words.determiners.match(plain)
            and self._words.links.search(plain)
            and not self._orders.search(plain)
            and not plain.endswith(("?", "吗"))
        )

    def _tokens(self, plain: str) -> tuple[list[Meaning], list[float]] | None:
        meanings: list[Meaning] = []
        numbers, at = [], 0
        while not _GAP.fullmatch(plain, at):
            while not (token := self._token.match(plain, at)):
                if not _GAP.fullmatch(plain[at]):
                    return None
                at += 1
            at = token.end()
            if token["number"]:
                numbers.append(float(token["number"].replace(",", ".")))
            elif token[0] in self._words.numbers:
                numbers.append(self._words.numbers[token[0]])
            elif (meaning := self._words.meanings[token[0]]) is not Meaning.FILLER:
                meanings.append(meaning)
        return meanings, numbers


def _about(meaning: Meaning, text: str) -> Understood:
    return Say(meaning, text) if text.strip(".!?。") else Unclear(f"What should I {meaning}?")


def _command(meanings: list[Meaning], numbers: list[float]) -> Understood | None:
    said = set(meanings)
    if Meaning.NOT in said:
        return Unclear("I changed nothing. What should I do instead?")
    if said - {Meaning.AGREE} == {Meaning.NO_DROP}:
        return Say(Meaning.NO_DROP)
    if len(said) == 1 and not numbers:
        if meanings[0] in _BARE:
            return MotionCommand(_BARE[meanings[0]])
        if meanings[0] in _SAID:
            return Say(meanings[0])
        if meanings[0] is Meaning.TURN_AROUND:
            return MotionCommand(Move.TURN, math.pi)
    if said - set(_UNITS) in ({Meaning.FORWARD}, {Meaning.BACK_UP}):
        return _straight(said, numbers)
    turning = {Meaning.TURN, Meaning.LEFT, Meaning.RIGHT}
    if said & turning and said <= {*turning, Meaning.DEGREES}:
        return _turn(said, numbers)
    if len(said - {*_UNITS, Meaning.DEGREES}) > 1:
        return None  # several commands in a row are a mission
    return Unclear('What should I do? Say, for example, "forward 1 m" or "turn left 90 degrees".')


def _straight(said: set[Meaning], numbers: list[float]) -> Understood:
    move = Move.FORWARD if Meaning.FORWARD in said else Move.BACK_UP
    units = [size for unit, size in _UNITS.items() if unit in said]
    if move is Move.BACK_UP and not numbers and not units:
        return MotionCommand(move, USUAL_BACK_UP)
    if len(numbers) != 1 or len(units) != 1 or numbers[0] <= 0:
        example = move.value.replace("_", " ")
        return Unclear(f'How far, and in what unit? Say, for example, "{example} 0.5 m".')
    return MotionCommand(move, numbers[0] * units[0])


def _turn(said: set[Meaning], numbers: list[float]) -> Understood:
    if (Meaning.LEFT in said) == (Meaning.RIGHT in said):
        return Unclear('Left or right? Say, for example, "turn left 90 degrees".')
    degrees = numbers or ([] if Meaning.DEGREES in said else [90.0])
    if len(degrees) != 1 or not 0 < degrees[0] <= 360:
        return Unclear('By how many degrees, up to 360? Say, for example, "turn left 90 degrees".')
    return MotionCommand(
        Move.TURN, math.radians(degrees[0] if Meaning.LEFT in said else -degrees[0])
    )
