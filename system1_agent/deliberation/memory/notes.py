"""What the operator asked the robot to remember, in SQLite."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...settings.missions import Meaning
from ...vocabulary import InputError
from ..commands.word_list import UNSPACED, WordList, normalise, tidy
from ..text import mask
from .embeddings import Embeddings

FORMAT = 1
MAX_NOTES = 500
MAX_RECALLED = 3
RELATED = 0.35  # the cosine from which a note counts as being about a text
_TERM = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+")
_INDEX = """
    PRAGMA temp_store = MEMORY;
    CREATE VIRTUAL TABLE temp.search USING fts5(terms, text UNINDEXED, tokenize = porter);
    INSERT INTO search (rowid, terms, text) SELECT id, terms, text FROM notes;
"""
_SEARCH = "SELECT rowid, text FROM search WHERE search MATCH ? ORDER BY rank, rowid DESC"


class Notes:
    """Its methods raise InputError when the file cannot be used, and never replace it."""

    def __init__(self, file: Path, words: WordList, embeddings: Embeddings | None = None) -> None:
        self._embeddings = embeddings
        self._file = file
        self._words = words
        self._negation = words.pattern(Meaning.NOT)

    def remember(self, text: str) -> str:
        """Gives the note as it is stored, masked. The same words again only make it the newest."""
        text = mask(tidy(text))
        plain = normalise(text)
        with self._open() as database:
            database.execute("DELETE FROM notes WHERE text = ? OR key = ?", (text, plain))
            if database.execute("SELECT count(*) FROM notes").fetchone()[0] >= MAX_NOTES:
                raise InputError(f"there are {MAX_NOTES} notes, which is the most; forget some")
            terms = " ".join(sorted(self._terms(plain)))
            database.execute(
                "INSERT INTO notes (text, key, terms) VALUES (?, ?, ?)", (text, plain, terms)
            )
        return text

    def all(self) -> dict[int, str]:
        """By their ids, the oldest first."""
        if not self._file.exists():
            return {}
        with self._open() as database:
            return dict(database.execute("SELECT id, text FROM notes ORDER BY id"))

    def recall(self, about: str, place: str = "") -> list[str]:
        """The notes that fit the text best, the newest of them first. Those that name the place
        where the robot is always fit."""
        here = sorted(self._search(place, " AND "), reverse=True)
        found = dict.fromkeys([*here, *self._by_meaning(about), *self._search(about, " OR ")])
        return [text for _, text in sorted(list(found)[:MAX_RECALLED], reverse=True)]

    def remove(self, number: int) -> None:
        with self._open() as database:
            database.execute("DELETE FROM notes WHERE id = ?", (number,))

    def _by_meaning(self, text: str) -> list[tuple[int, str]]:
        if not (self._embeddings and (notes := list(self.all().items()))):
            return []
        alike = self._embeddings.of([note for _, note in notes]) @ self._embeddings.of([text])[0]
        return [notes[index] for index in alike.argsort()[::-1] if alike[index] >= RELATED]

    def _search(self, text: str, operator: str) -> list[tuple[int, str]]:
        """The index is made afresh in memory, so that a forgotten note leaves no trace on disk."""
        query = operator.join(f'"{term}"' for term in sorted(self._terms(normalise(text))))
        if not (query and self._file.exists()):
            return []
        with self._open() as database:
            database.executescript(_INDEX)
            return database.execute(_SEARCH, (query,)).fetchall()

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
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._file.touch(0o600)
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
