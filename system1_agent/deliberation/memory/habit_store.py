"""Habits in SQLite. Each change is one transaction, so a kill leaves the old state or the new."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ...vocabulary import InputError
from .floor_pictures import FloorPicture
from .habit import Habit, Likeness, Standing

FILE_NAME = "habits.sqlite"
FORMAT = 1
HEADER_BYTES = 100
APPLICATION = int.from_bytes(b"S1Hb", "big")
_SCHEMA = (
    """CREATE TABLE habits (
        id INTEGER PRIMARY KEY AUTOINCREMENT, answer TEXT NOT NULL, standing TEXT NOT NULL,
        streak INTEGER NOT NULL, uses INTEGER NOT NULL, changed REAL NOT NULL,
        example TEXT NOT NULL, retired_for TEXT NOT NULL,
        sensor TEXT NOT NULL, state TEXT NOT NULL, kind TEXT NOT NULL, rule TEXT NOT NULL,
        mode TEXT NOT NULL, stops INTEGER NOT NULL, freer_side TEXT NOT NULL)""",
    """CREATE TABLE pictures (
        habit INTEGER NOT NULL REFERENCES habits ON DELETE CASCADE,
        side REAL NOT NULL, pixels BLOB NOT NULL)""",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)
_OWN = ("answer", "standing", "streak", "uses", "changed", "example", "retired_for")
_COLUMNS = (*_OWN, *Likeness._fields)


class HabitStore:
    """Its methods raise InputError when the file cannot be used, and never replace it.

    It holds no connection, so the command line may change the file, or the user delete it, while
    the robot runs.
    """

    def __init__(self, file: Path, patience: float = 0.1) -> None:
        self.file = file
        self._patience = patience

    def revision(self) -> bytes | None:
        """SQLite's header, which counts the commits, and is far quicker to read than a table."""
        try:
            with self.file.open("rb", buffering=0) as file:
                return file.read(HEADER_BYTES)
        except OSError:
            return None

    def ids(self) -> set[int]:
        with self._open() as database:
            return {number for (number,) in database.execute("SELECT id FROM habits")}

    def load(self) -> list[Habit]:
        with self._open() as database:
            rows = database.execute(f"SELECT id, {', '.join(_COLUMNS)} FROM habits ORDER BY id")
            habits = {row[0]: _habit(*row) for row in rows}
            pictures = database.execute("SELECT habit, side, pixels FROM pictures ORDER BY rowid")
            for number, side, pixels in pictures:
                if number in habits:
                    habits[number].pictures.append(FloorPicture(side, pixels))
        return list(habits.values())

    def save(self, habit: Habit) -> None:
        """Gives a new habit its id. One that was forgotten meanwhile stays forgotten."""
        values: list[object] = [str(habit.answer), habit.standing.value]
        values += [*(getattr(habit, name) for name in _OWN[2:]), *habit.likeness]
        names, marks = ", ".join(_COLUMNS), ", ".join("?" * len(values))
        with self._open(writes=True) as database:
            if number := habit.id:
                change = f"UPDATE habits SET ({names}) = ({marks}) WHERE id = ?"
                if not database.execute(change, [*values, number]).rowcount:
                    return
                database.execute("DELETE FROM pictures WHERE habit = ?", [number])
            else:
                added = database.execute(f"INSERT INTO habits ({names}) VALUES ({marks})", values)
                number = added.lastrowid or 0
            rows = [(number, picture.side, picture.pixels) for picture in habit.pictures]
            database.executemany("INSERT INTO pictures VALUES (?, ?, ?)", rows)
        habit.id = number

    def forget(self, ids: Collection[int]) -> None:
        if ids:
            with self._open(writes=True) as database:
                database.executemany("DELETE FROM habits WHERE id = ?", [[one] for one in ids])

    @contextmanager
    def _open(self, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
        """Reading creates nothing: a file that is missing or empty has no habits."""
        try:
            if writes and not self.file.exists():
                self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
                self.file.touch(0o600)
            source = self.file if writes or self.file.exists() else ":memory:"
            connection = sqlite3.connect(source, self._patience, isolation_level=None)
            with closing(connection) as database:
                database.execute("PRAGMA foreign_keys = ON")
                database.execute("PRAGMA secure_delete = ON")  # the pictures are of a home
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                if self._is_empty(database):
                    for statement in _SCHEMA if writes else _SCHEMA[:2]:
                        temporary = statement.replace("CREATE", "CREATE TEMP")
                        database.execute(statement if writes else temporary)
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, OSError, ValueError, TypeError, InputError) as error:
            raise InputError(f"{self.file} cannot be used: {error}") from None

    def _is_empty(self, database: sqlite3.Connection) -> bool:
        (application,) = database.execute("PRAGMA application_id").fetchone()
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if application != APPLICATION:
            if database.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise InputError("it is a database of something other than habits")
            return True
        if version > FORMAT:
            raise InputError(f"its format is {version}, and this version reads up to {FORMAT}")
        return False


def _habit(number: int, answer: str, standing: str, *rest: Any) -> Habit:
    streak, uses, changed, example, retired_for, *like = rest
    if not 0 <= changed < 1e11:
        raise InputError(f"habit {number} has an impossible time")
    likeness = Likeness(*like)
    return Habit(
        likeness._replace(stops=bool(likeness.stops)),
        str(answer),
        number,
        Standing(standing),
        int(streak),
        int(uses),
        float(changed),
        str(example),
        str(retired_for),
    )
