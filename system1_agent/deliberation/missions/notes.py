"""What the operator said for keeps, in SQLite."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...settings.missions import Meaning
from ...vocabulary import InputError
from ..text import mask
from .word_list import UNSPACED, WordList, normalise

FORMAT = 1
MAX_NOTES = 500
MAX_RECALLED = 3
_TERM = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+")


class Notes:
    """Its methods raise InputError when the file cannot be used, and never replace it."""

    def __init__(self, file: Path, words: WordList) -> None:
        self._file = file
        self._words = words
        self._negation = words.pattern(Meaning.NOT)

    def remember(self, text: str) -> str:
        """Stores the note, masked, and returns the one that it contradicts and replaces, if any."""
        text = mask(text)
        key = self._key(normalise(text))
        with self._open() as database:
            rows = database.execute("SELECT id, text, key FROM notes").fetchall()
            old = next((row for row in rows if row[2] == key), None)
            if old:
                database.execute("DELETE FROM notes WHERE id = ?", (old[0],))
            elif len(rows) >= MAX_NOTES:
                raise InputError(f"there are {MAX_NOTES} notes, which is the most; forget some")
            terms = " ".join(sorted(self._terms(normalise(text))))
            database.execute(
                "INSERT INTO notes (text, key, terms) VALUES (?, ?, ?)", (text, key, terms)
            )
        return str(old[1]) if old and old[1] != text else ""

    def recall(self, about: str) -> list[str]:
        """The notes that share most words with the text, the newer first."""
        wanted = self._terms(normalise(about))
        scored = [(len(wanted & terms), number, text) for number, text, terms in self._all()]
        return [text for shared, _, text in sorted(scored, reverse=True)[:MAX_RECALLED] if shared]

    def forget(self, about: str) -> list[str]:
        """Removes and returns the notes that hold every word of the text."""
        wanted = self._terms(normalise(mask(about)))
        found = [
            (number, text) for number, text, terms in self._all() if wanted and wanted <= terms
        ]
        if found:
            with self._open() as database:
                database.executemany("DELETE FROM notes WHERE id = ?", [one[:1] for one in found])
        return [text for _, text in found]

    def _all(self) -> list[tuple[int, str, set[str]]]:
        if not self._file.exists():
            return []
        with self._open() as database:
            rows = database.execute("SELECT id, text, terms FROM notes").fetchall()
        return [(number, text, set(terms.split())) for number, text, terms in rows]

    def _key(self, plain: str) -> str:
        """Equal for notes that cannot both hold: one subject, and one topic or claim."""
        link = self._words.links.search(plain)
        subject, claim = (plain[: link.start()], plain[link.end() :]) if link else ("", plain)
        topics = [name for name, words in self._words.topics.items() if words.search(claim)]
        if not (subject and topics):
            return f"{sorted(self._terms(subject))} {sorted(self._terms(claim)) or claim}"
        # "Safe by day" and "dangerous at night" can both hold; two places cannot.
        rest = "" if topics[0] == "place" else self._words.topics[topics[0]].sub(" ", claim)
        return f"{sorted(self._terms(subject))} {topics[0]} {sorted(self._terms(rest))}"

    def _terms(self, plain: str) -> set[str]:
        words = self._words
        for pattern in (self._negation, words.links, words.determiners, words.small_words):
            plain = pattern.sub(" ", plain)
        terms: set[str] = set()
        for term in _TERM.findall(plain):
            if re.match(f"[{UNSPACED}]", term):
                terms.update(term[i : i + 2] for i in range(max(len(term) - 1, 1)))
            else:
                terms.add(term.removesuffix("s") if len(term) > 3 else term)
        return terms

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._file, timeout=0.1)) as database, database:
                database.execute("PRAGMA secure_delete = ON")
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise InputError(f"{self._file} was written by a newer version")
                if not version:
                    database.execute(
                        "CREATE TABLE IF NOT EXISTS notes "
                        "(id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT, key TEXT, terms TEXT)"
                    )
                    database.execute(f"PRAGMA user_version = {FORMAT}")
                yield database
        except (sqlite3.Error, OSError) as error:
            raise InputError(f"{self._file} cannot be used: {error}") from None
