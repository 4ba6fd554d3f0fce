"""The shipped word lists and the user's additions, and how a text is searched for them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from ...settings.missions import Meaning

# Chinese and Japanese put no spaces between words, so their characters bound a word themselves.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
LETTER = rf"[^\W\d_{UNSPACED}]"
MOVES = (Meaning.FORWARD, Meaning.BACK_UP, Meaning.TURN, Meaning.TURN_AROUND, Meaning.WANDER)


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'").replace("\u2212", "-")
    return " ".join("".join(c for c in text if c.isprintable() or c.isspace()).split())


def normalise(text: str) -> str:
    return tidy(text).lower()


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Finds the longest of the phrases, but never inside another word."""
    longest_first = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
    # Once for all phrases: each use of LETTER takes a millisecond to compile.
    outside_a_word = f"(?!(?<={LETTER}){LETTER})"
    return re.compile(f"{outside_a_word}(?:{longest_first}){outside_a_word}")


class WordList:
    def __init__(self, additions: Mapping[str, Iterable[str]] | None = None) -> None:
        files = sorted(Path(__file__).with_name("words").glob("*.yaml"))
        languages = [yaml.safe_load(file.read_text(encoding="utf-8")) for file in files]
        spellings = [pair for language in languages for pair in language["spellings"]]

        def spelt(phrase: str) -> Iterator[str]:
            letters = ([one, *(b for a, b in spellings if a == one)] for one in phrase)
            return iter([phrase]) if phrase.isascii() else map("".join, product(*letters))

        def merged(key: str) -> dict[str, Any]:
            pairs = (pair for language in languages for pair in language[key].items())
            return {each: value for word, value in pairs for each in spelt(word)}

        def words(key: str) -> list[str]:
            return [
                each for language in languages for word in language[key] for each in spelt(word)
            ]

        def listed(key: str) -> re.Pattern[str]:
            return any_of(words(key))

        self.meanings = dict.fromkeys(words("polite"), Meaning.FILLER) | {
            each: Meaning(meaning)
            for meanings in (*(language["meanings"] for language in languages), additions or {})
            for meaning, phrases in meanings.items()
            for phrase in phrases
            for each in spelt(normalise(phrase))
        }
        self.numbers, self.multipliers = merged("numbers"), merged("multipliers")
        self.fractions, self.counts = merged("fractions"), merged("counts")
        self.examples: dict[str, list[str]] = {
            intent: others for each in languages for intent, others in each["examples"].items()
        }
        self.roughly, self.returning = listed("roughly"), listed("returning")
        self.this_is, self.rooms = listed("this_is"), listed("rooms")
        self.point, self.articles = listed("point"), listed("articles")
        self.polite, self.openers = listed("polite"), listed("openers")
        self.conditions, self.cautions = listed("conditions"), listed("cautions")
        self.question_words, self.wishes = listed("question_words"), listed("wishes")
        self.off_limits, self.this_spot = listed("off_limits"), listed("this_spot")
        self.motion_verbs, self.determiners = listed("motion_verbs"), listed("determiners")
        self.links, self.small_words = listed("links"), listed("small_words")
        self.moves = self.pattern(*MOVES)

    def pattern(self, *meanings: Meaning) -> re.Pattern[str]:
        return any_of(phrase for phrase, meaning in self.meanings.items() if meaning in meanings)

    def orders_motion(self, text: str) -> bool:
        order = normalise(text).lstrip(" ,")
        while not (self.motion_verbs.match(order) or self.moves.match(order)):
            first = self.polite.match(order) or re.match(r"please|now|ok(ay)?|robot", order)
            if not first:
                return False
            order = order[first.end() :].lstrip(" ,")
        return True
