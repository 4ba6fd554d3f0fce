"""Recognises a stop. It comes before the grammar and needs none of it, so that whatever follows the
word cannot keep the robot going."""

from __future__ import annotations

import re

from ...settings.missions import Meaning
from .word_list import WordList, any_of, normalise

_CLAUSE_END = re.compile(r"[,.!;:。、…\u2013\u2014]| - ")


def _clauses(plain: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(plain) if clause.strip()] or [plain]


class StopCheck:
    def __init__(self, words: WordList) -> None:
        self._words = words
        self._stop, self._filler = words.pattern(Meaning.STOP), words.pattern(Meaning.FILLER)
        self._keep_out = words.pattern(Meaning.KEEP_OUT)

    def is_stop(self, text: str) -> bool:
        return self.has_stop(text) and not self._ends_with_a_pause(normalise(text))

    def has_stop(self, text: str) -> bool:
        """As its first or its last clause."""
        clauses = _clauses(normalise(text))
        return any(map(self._is_whole_stop, {clauses[0], clauses[-1]}))

    def begins_with_stop(self, text: str) -> bool:
        """Also where that is part of a mission, as in "stop at the door"."""
        return self._after_stop(normalise(text)) is not None

    def sounds_like_stop(self, plain: str) -> bool:
        """Whether a part of it could be heard as one, as "Stopped." could."""
        stops = (word for word, meant in self._words.meanings.items() if meant is Meaning.STOP)
        return any(word in plain for word in stops)

    def _ends_with_a_pause(self, plain: str) -> bool:
        """As "forward 1 m, wait 2 seconds" does. "Wait a second" gives no time, and is a stop."""
        words, clauses = self._words, _clauses(plain)
        if len(clauses) < 2 or self.begins_with_stop(plain) or not words.orders_motion(plain):
            return False
        rest = (self._after_stop(clauses[-1]) or "").strip()
        has_number = rest[:1].isdigit() or any_of(words.numbers).match(rest)
        return bool(has_number and words.pattern(Meaning.SECONDS).search(rest))

    def _is_whole_stop(self, clause: str) -> bool:
        if (rest := self._after_stop(clause)) is None:
            return False
        words = self._words
        goes_on = " and " in rest and (words.moves.search(rest) or words.motion_verbs.search(rest))
        is_bare = not self._filler.sub("", rest).strip(" ?")
        return is_bare or not (goes_on or words.conditions.search(rest))

    def _after_stop(self, plain: str) -> str | None:
        while plain := plain.lstrip(" ,\"'"):
            if (stop := self._stop.match(plain)) and not self._keep_out.match(plain):
                return plain[stop.end() :]
            if not (opener := self._words.openers.match(plain) or self._filler.match(plain)):
                break
            plain = plain[opener.end() :]
        return None
