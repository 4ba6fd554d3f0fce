"""Reads a table of numbers as spreadsheets and loggers really save it."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..settings.fields import suggestion
from ..settings.robot_file import read_bounded, text_of
from ..vocabulary import InputError
from .cells import decimal_mark, is_missing, is_number, number, tidy

MAX_BYTES = 50_000_000
MAX_COLUMNS = 1000
SAMPLE_ROWS = 200
_SEPARATORS = "\t;|, "
_REMARK = re.compile(r"```|#(?![A-Z/0!?]+$)")
_SUMMARIES = {"total", "totals", "sum", "grand total", "average", "mean"}
_UNIT = re.compile(r"[\[(].*[\])]|[mck]?[msg]|.*/s.?.?|rad|deg|%|-")


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at its end, until the table's width is known
    separators: int = 0


@dataclass(frozen=True)
class Table:
    file: Path
    names: tuple[str, ...]  # empty for a column without one
    rows: list[Row]
    decimal_mark: str

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.file}: {problem}")

    def find(self, *names: str) -> int | None:
        """The first of these columns that it has, whatever the case, punctuation and unit."""
        for name in names:
            found = [at for at, own in enumerate(self.names) if own == name]
            found = found or [at for at, own in enumerate(self.names) if _key(own) == _key(name)]
            if len(found) > 1:
                raise self.error(f"{len(found)} columns are called {name}")
            if found:
                return found[0]
        return None

    def column(self, name: str) -> int:
        if (found := self.find(name)) is None:
            named = [own for own in self.names if own]
            hint = suggestion(name, named[:40]) if named else "; it has no row of column names"
            raise self.error(f"there is no column {name}{hint}")
        return found

    def texts(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def holds_numbers(self, column: int) -> bool:
        """Also where many are written wrongly, which `numbers` then refuses by their line."""
        filled = [cell for cell in self.texts(column) if not is_missing(cell)]
        sample = filled[:: len(filled) // SAMPLE_ROWS + 1]
        return 4 * sum(is_number(cell.strip("()")) for cell in sample) > len(sample)

    def numbers(self, column: int) -> NDArray[Any]:
        """NaN where a value is missing."""
        values = [number(cell, self.decimal_mark) for cell in self.texts(column)]
        if None in values:
            line, cells, _ = self.rows[values.index(None)]
            name = self.names[column] or f"column {column + 1}"
            raise self.error(f"line {line}: {name} is {cells[column][:40]!r}, which is no number")
        return np.array(values, dtype=np.float64)


def read_table(path: str | Path) -> Table:
    """Raises InputError with the file's name and the mistake."""
    file = Path(path).expanduser()
    try:
        text = _read_text(file)
        separator = _separator(text)
        names, rows = _split_header(_rows(text, separator))
        return Table(file, names, rows, _decimal_mark(rows, separator))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"\s*[\[(].*[\])]$", "", name).casefold())


def _read_text(file: Path) -> str:
    raw = read_bounded(file, MAX_BYTES)
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("is a workbook or an archive; save the sheet as CSV")
    text = text_of(raw)
    if text[:1000].count("\0") > len(text[:1000]) // 5:
        raise InputError("is no text; save it as CSV in UTF-8")
    return text.replace("\0", "")  # which a logger leaves when its power fails


def _separator(text: str) -> str:
    """The first that divides many rows into cells with a number among them."""
    sample = text[:50_000].replace('"', "")
    divided = {
        separator: sum(
            len(cells) > 1 and any(map(is_number, cells))
            for _, cells, _ in _rows(sample, separator)[:SAMPLE_ROWS]
        )
        for separator in _SEPARATORS
    }
    most = max(divided.values())
    return next((separator for separator, count in divided.items() if 2 * count > most), ",")


def _rows(text: str, separator: str) -> list[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for raw in reader:
            cells = [tidy(cell) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            rows += [Row(line, cells, len(raw) - 1)] if cells else []
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quote open?") from None
    return rows


def _split_header(rows: list[Row]) -> tuple[tuple[str, ...], list[Row]]:
    """Finds the column names among the titles, group names and units above the numbers."""
    counts = [sum(map(is_number, row.cells[:MAX_COLUMNS])) for row in rows[:SAMPLE_ROWS]]
    if not any(counts):
        raise InputError("has no rows of numbers")
    usual = Counter(count for count in counts if count).most_common(1)[0][0]
    start = next(
        at
        for at, count in enumerate(counts)
        if count and 2 * (count + sum(map(is_missing, rows[at].cells))) >= usual
    )
    header = max(reversed(rows[:start]), key=_likeness_to_names, default=Row(0, []))
    if 2 * len(header.cells) <= len(rows[start].cells):
        header = Row(0, [])
    if not header.cells and _numbers_its_columns(rows[start], rows[start + 1 : SAMPLE_ROWS]):
        header, start = rows[start], start + 1
    body = [
        row
        for row in rows[start:]
        if row.cells != header.cells
        and not _REMARK.match(row.cells[0])
        and not (row.cells[0].lower().rstrip(":") in _SUMMARIES and is_number(rows[start].cells[0]))
        and (usual == 1 or len(row.cells) > 1 or is_number(row.cells[0]))
    ]
    widest = max((len(row.cells) for row in body), default=0)
    if not body or max(widest, len(header.cells)) > MAX_COLUMNS:
        raise InputError(f"must have a row of numbers, and at most {MAX_COLUMNS} columns")
    names = [name.lstrip("# ") for name in header.cells]
    room = header.separators + 1 if names else widest
    width = max(widest, len(names))
    for line, cells, _ in body:
        if len(cells) > room:
            raise InputError(f"line {line} has {len(cells)} cells, but the header has {room}")
        cells.extend([""] * (width - len(cells)))
    return (*names, *[""] * (width - len(names))), body


def _numbers_its_columns(first: Row, rest: list[Row]) -> bool:
    """As pandas does for columns without names: `0,1,2,label`."""
    numbers = [cell for cell in first.cells if is_number(cell)]
    counts = ([str(start + at) for at in range(len(numbers))] for start in (0, 1))
    if len(numbers) < 2 or numbers not in counts or not rest:
        return False
    below = {cell for row in rest for cell in row.cells}
    if words := set(first.cells) - {"", *numbers}:
        return not words & below
    return any(is_number(cell) and not cell.lstrip("-").isdigit() for cell in below)


def _likeness_to_names(row: Row) -> int:
    return len(set(row.cells) - {""}) * 2 - sum(bool(_UNIT.fullmatch(cell)) for cell in row.cells)


def _decimal_mark(rows: list[Row], separator: str) -> str:
    if mark := decimal_mark(cell for row in rows for cell in row.cells):
        return mark
    for line, cells, _ in rows:
        for cell in cells:
            if "," in cell and is_number(cell):
                if separator == ";":
                    return ","
                raise InputError(
                    f"line {line}: {cell} may have a decimal comma or a thousands separator; "
                    "save the numbers with a decimal point and no separators"
                )
    return "."
