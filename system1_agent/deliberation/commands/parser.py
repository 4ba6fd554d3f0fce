"""Understands plain sentences without a model.

A text is a command only if all of it is accounted for, so "don't stop at the door" is none.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from ...settings.missions import Meaning
from ...vocabulary import InputError
from ..planner.request import Step
from . import lexer
from .grammar import IncompleteError, parse_orders
from .lexer import Lexer, Token
from .stop import StopCheck
from .word_list import MOVES, UNSPACED, WordList, normalise, tidy

MAX_LENGTH = 500
MOST_WORDS, MOST_CHARACTERS = 3, 40  # of a place's name
MODES = (Meaning.OBSERVE_MODE, Meaning.GUARD_MODE, Meaning.ASSIST_MODE, Meaning.AUTO_MODE)
QUERIES = (Meaning.STATUS, Meaning.WHERE, Meaning.BATTERY, Meaning.MEMORIES, Meaning.HELP)
ANSWERS = (Meaning.AGREE, Meaning.REFUSE, Meaning.NO_DROP)
_FREEING = (Meaning.RELEASE, Meaning.RESET, Meaning.WITHOUT_ZONES)
_SAID_ALONE = (*QUERIES, *ANSWERS, *MODES, *_FREEING, Meaning.UNDO)
_ABOUT_A_PLACE = (Meaning.NAME_PLACE, Meaning.EXTEND_PLACE, Meaning.KEEP_OUT, Meaning.ALLOW)
_END = " ,:.!?。\"'"
# A speech recogniser can repeat a clause, or a whole sentence.
_ECHO = re.compile(
    r"(?:^|[,.!。] ?)(?:((?:[^,.!。]|\.\d){2,})(?:[,.!。 ]*\1){2}"
    r"|((?:[^.!。]|\.\d){2,})[.!。]+ ?\2(?=$|[!。]|\.(?!\d)))"
)
_NAME = re.compile(r"\w[\w '-]*")


@dataclass(frozen=True)
class Steps:
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Say:
    """What moves nothing by itself: a query, an answer, a note, or something about a place."""

    meaning: Meaning
    text: str = ""
    is_guess: bool = field(default=False, compare=False)  # from the sentence's form alone


@dataclass(frozen=True)
class Unclear:
    question: str


Understood = Steps | Say | Unclear
STOP = Steps((Step("stop"),))


class CommandParser:
    def __init__(self, words: WordList) -> None:
        self.words, self.lexer, self.stops = words, Lexer(words), StopCheck(words)
        self._negation = words.pattern(Meaning.NOT)
        self._keep_out = words.pattern(Meaning.KEEP_OUT)
        self._orders = words.pattern(Meaning.STOP, *MOVES)

    def understand(self, text: str, places: Collection[str] = ()) -> Understood | None:
        """None for what is no plain command. Raises InputError for a text that is too long."""
        if self.stops.is_stop(text[:MAX_LENGTH]):
            return STOP
        if len(text) > MAX_LENGTH:
            raise InputError(f"the text has {len(text)} characters, and {MAX_LENGTH} is the most")
        if not (plain := normalise(text)):
            return Say(Meaning.STATUS)
        tokens = self.lexer.tokens(plain, places)
        if said := self._with_free_text(tokens, text, plain):
            return said
        meanings = {token.kind for token in tokens} - {lexer.COMMA}
        alone = meanings - {Meaning.AGREE} if Meaning.NO_DROP in meanings else meanings
        if len(alone) == 1 and (kind := alone.pop()) in _SAID_ALONE:
            is_asked = kind not in QUERIES and self.is_question(plain)
            return (
                Unclear("Is that a question? Say it plainly.") if is_asked else Say(Meaning(kind))
            )
        if self._is_statement(plain) and [token.kind for token in tokens] != [Meaning.SLOW_DOWN]:
            return Say(Meaning.REMEMBER, tidy(text), is_guess=True)
        understood = self._orders_in(tokens, plain, places)
        if not isinstance(understood, Steps) and self.stops.has_stop(text):
            return STOP  # it was no pause between orders after all
        is_one_step = isinstance(understood, Steps) and len(understood.steps) == 1
        is_order = isinstance(understood, Steps) or self.words.orders_motion(plain)
        if is_order and not is_one_step and _ECHO.search(plain):
            return Unclear(
                'I heard that more than once. Say it once, or with "twice" or "3 times".'
            )
        return understood

    def is_question(self, plain: str) -> bool:
        """A polite request is none."""
        words = self.words
        is_asked = plain.endswith(("?", "吗", "嗎")) or words.question_words.match(plain)
        return bool(is_asked and not words.polite.search(plain))

    def forbids(self, plain: str) -> bool:
        return bool(self._negation.search(plain) or self._keep_out.search(plain))

    def names_a_thing(self, plain: str, unknown: Collection[Token]) -> bool:
        """Whether one of those words follows an article, as in "the red box"."""
        articles = (*self.words.determiners.finditer(plain), *self.words.articles.finditer(plain))
        return any(found.end() + 1 == token.start for found in articles for token in unknown)

    def place_name(self, text: str) -> str:
        """Without its article; empty if it is no name."""
        name = normalise(text).strip(_END).removesuffix("please").strip(_END)
        if (article := self.words.determiners.match(name)) and name[article.end() :][:1] == " ":
            name = name[article.end() :].strip()
        is_short = len(name.split()) <= MOST_WORDS and len(name) <= MOST_CHARACTERS
        is_sentence = any(
            each.search(name)
            for each in (self.words.links, self.words.question_words, self._negation)
        )
        return name if is_short and _NAME.fullmatch(name) and not is_sentence else ""

    def _with_free_text(self, tokens: list[Token], text: str, plain: str) -> Understood | None:
        """The sentences whose first words take all the rest with them."""
        first = next((token for token in tokens if token.kind != lexer.COMMA), None)
        ending = self.words.off_limits.search(plain)
        kind, rest = (first.kind, plain[first.start + len(first.text) :]) if first else ("", "")
        if kind in (Meaning.REMEMBER, Meaning.FORGET):
            # Lower case can change a text's length, and then the note loses its capitals.
            kept = tidy(text)[len(plain) - len(rest) :] if len(tidy(text)) == len(plain) else rest
            if not kept.strip(_END):
                return Unclear(f"What should I {kind}?")
            wish = self.understand(rest) if kind == Meaning.REMEMBER else None
            is_about_a_place = isinstance(wish, Say) and wish.meaning in _ABOUT_A_PLACE
            return wish if is_about_a_place else Say(Meaning(kind), kept.strip(" ,:"))
        if ending and not plain[ending.end() :].strip(_END) and kind not in _ABOUT_A_PLACE:
            kind, rest = Meaning.KEEP_OUT, plain[: ending.start()]
        if kind not in _ABOUT_A_PLACE and (this := self.words.this_is.match(plain)):
            rest = re.sub("^ an? ", "", plain[this.end() :])
            is_room = self.words.rooms.search(rest) or re.match(r" \w+'s \w", rest)
            kind = Meaning.NAME_PLACE if is_room else ""
        if kind not in _ABOUT_A_PLACE or self.is_question(plain):
            return None
        rest = rest.strip(_END).removesuffix(" again") if kind == Meaning.ALLOW else rest
        is_here = self.words.this_spot.fullmatch(rest.strip(_END))
        is_bare = kind == Meaning.ALLOW and not rest.strip(_END)
        if is_bare or (is_here and kind in (Meaning.KEEP_OUT, Meaning.ALLOW)):
            return Say(Meaning(kind))
        if name := self.place_name(rest):
            return Say(Meaning(kind), name)
        if kind == Meaning.KEEP_OUT:
            return Unclear("I cannot enforce that. I can stay out of one named place at a time.")
        return None

    def _is_statement(self, plain: str) -> bool:
        """A word for a move is no order in "the back door is open" or "the key is at the back"."""
        words = self.words
        if not (words.determiners.match(plain) and (link := words.links.search(plain))):
            return False
        nouns = {found.end() + 1 for found in words.determiners.finditer(plain)}
        has_order = any(o.start() not in nouns for o in self._orders.finditer(plain, link.end()))
        return not (has_order or re.search("[,;?吗嗎]|什[么麼]", plain))

    def _orders_in(
        self, tokens: list[Token], plain: str, places: Collection[str]
    ) -> Understood | None:
        kinds = {token.kind for token in tokens}
        try:
            steps = parse_orders(tokens, plain, self.words)
        except IncompleteError as error:
            return Unclear(str(error))
        names = [str(step.arguments["place"]) for step in steps or () if step.tool == "go_to"]
        if not all(name in places or self._may_be_a_place(name, plain) for name in names):
            return None
        opens_with_right = [token.kind for token in tokens[:2]] == [Meaning.RIGHT, lexer.COMMA]
        is_assent = kinds - {lexer.COMMA} == {Meaning.AGREE, Meaning.RIGHT}
        if is_assent or (opens_with_right and tokens[2:]):
            return Unclear('Is "right" a turn? If it is, say "turn right".')
        if steps and self.is_question(plain):
            return Unclear("That is a question, so I changed nothing. Say it as an order.")
        if steps or lexer.WORD in kinds:
            return Steps(tuple(steps)) if steps else None
        if Meaning.NOT in kinds:
            return Unclear("I changed nothing. What should I do instead?")
        if len(kinds & {*MOVES, Meaning.STOP, Meaning.GO_TO, Meaning.THEN}) > 1:
            return None
        if Meaning.TURN in kinds:
            return Unclear('Which way, and how far? Say, for example, "turn left 90 degrees".')
        return Unclear('What should I do, and how far? Say, for example, "forward 0.5 m".')

    def _may_be_a_place(self, name: str, plain: str) -> bool:
        """The kitchen may be one that has yet to be named, and "go to sleep" names none."""
        is_noun = re.search(rf"\b(the|my|our|your) {re.escape(name)}", plain) or re.fullmatch(
            f"[{UNSPACED}]{{2,8}}", name
        )
        return bool(is_noun and self.place_name(name) and not self.words.cautions.search(name))


def steps_of(understood: Understood | None) -> tuple[Step, ...]:
    """As a dry run shows them, and as a phrase stores them."""
    if isinstance(understood, Say):
        return (
            Step(understood.meaning.value, {"text": understood.text} if understood.text else {}),
        )
    return understood.steps if isinstance(understood, Steps) else ()


def meaning_of(steps: tuple[Step, ...]) -> Steps | Say:
    """Of a stored phrase, which is either a query or orders."""
    return Say(Meaning(steps[0].tool)) if steps[0].tool in QUERIES else Steps(steps)
