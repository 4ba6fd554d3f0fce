"""Guesses what a sentence was meant to be. A guess is only ever offered, and never carried out."""

from __future__ import annotations

import difflib
import re
import zlib
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from ...settings.missions import Meaning
from ..memory.embeddings import Embeddings, Vectors
from . import lexer
from .parser import QUERIES, CommandParser, Say, Steps
from .word_list import LETTER, any_of, normalise

ALIKE = 0.75  # for a spelling
LEAST_SCORE = 0.42  # of the classifier, where a known example scores about 1
RIDGE = 0.1
FEATURES = 4096
_AMOUNTS = (lexer.NUMBER, lexer.FRACTION, Meaning.DEGREES, *lexer.METRES_IN)


class Suggestions:
    def __init__(self, parser: CommandParser, embeddings: Embeddings | None = None) -> None:
        self._parser, self._embed = parser, embeddings.of if embeddings else _trigrams

    def by_spelling(self, text: str, places: Collection[str]) -> str:
        """A plain command, or nothing."""
        plain, words = normalise(text), self._parser.words
        phrases = (*words.meanings, *words.numbers, *words.fractions, *words.counts, *places)
        known = {word for phrase in phrases for word in phrase.split()}

        def corrected(found: re.Match[str]) -> str:
            if found[0] in known:
                return found[0]
            # Two letters swapped, which counts for too much in a short word.
            swaps = (
                found[0][:i] + found[0][i + 1] + found[0][i] + found[0][i + 2 :]
                for i in range(len(found[0]) - 1)
            )
            close = [
                *(w for w in swaps if w in known),
                *difflib.get_close_matches(found[0], sorted(known), 1, ALIKE),
            ]
            return close[0] if close else found[0]

        guess = re.sub(rf"{LETTER}+(?:'{LETTER}+)?", corrected, plain)
        return self._if_plain(guess, plain, places) if guess != plain else ""

    def by_intent(self, text: str) -> str:
        plain = normalise(text)
        scores = (self._embed([plain]) @ self._weights)[0]
        if scores.max() < LEAST_SCORE or self._is_about_something_else(plain):
            return ""
        intent = list(self._parser.words.examples)[scores.argmax()]
        amount = [
            token.text for token in self._parser.lexer.tokens(plain) if token.kind in _AMOUNTS
        ]
        return self._if_plain(" ".join([intent, *amount]), plain, ())

    def _is_about_something_else(self, plain: str) -> bool:
        """ "Take a photo" is much like "take a walk", but for the one word that matters."""
        words = self._parser.words
        known = " ".join([*words.meanings, *(e for each in words.examples.values() for e in each)])
        unknown = [
            token
            for token in self._parser.lexer.tokens(plain)
            if token.kind == lexer.WORD and not any_of([token.text]).search(known)
        ]
        # Only a model of meanings can tell that an unknown word is like a known one.
        return bool(unknown) and (
            self._embed is _trigrams or self._parser.names_a_thing(plain, unknown)
        )

    @cached_property
    def _weights(self) -> Vectors:
        """Ridge regression, fitted to the word list's examples the first time that it is needed."""
        examples = self._parser.words.examples
        texts = [text for intent, others in examples.items() for text in (intent, *others)]
        truth = np.repeat(np.eye(len(examples)), [len(e) + 1 for e in examples.values()], 0)
        given = self._embed(texts)
        return np.asarray(
            given.T @ np.linalg.solve(given @ given.T + RIDGE * np.eye(len(texts)), truth)
        )

    def _if_plain(self, guess: str, plain: str, places: Collection[str]) -> str:
        parser, understood = self._parser, self._parser.understand(guess, places)
        if isinstance(understood, Say):
            return guess if understood.meaning in QUERIES else ""
        if not isinstance(understood, Steps):
            return ""
        goes_nowhere = any(
            s.arguments.get("place", "") not in ("", *places) for s in understood.steps
        )
        # "Stop going forward" is as like "forward" as can be.
        is_against = (
            parser.forbids(plain)
            or parser.is_question(plain)
            or parser.words.cautions.search(plain)
        )
        return "" if goes_nowhere or is_against else guess


def _trigrams(texts: Sequence[str]) -> Vectors:
    vectors = np.zeros((len(texts), FEATURES), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        padded = f" {text} "
        for size in (2, 3, 4):
            for at in range(len(padded) - size + 1):
                vector[zlib.crc32(padded[at : at + size].encode()) % FEATURES] = size
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))
