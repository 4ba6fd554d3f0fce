"""Which columns of a user's table are the features, and which is the label."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..settings.fields import MAX_ENTRIES, NAME, suggestion
from ..vocabulary import InputError
from .cells import is_error
from .log_times import TIME_COLUMNS
from .table import Table

LABEL_COLUMNS = ("label", "class", "output", "target")
# These tell when a row was recorded, which gives its label away and means nothing on the robot.
PLACE_COLUMNS = (*TIME_COLUMNS, "index", "id", "row", "seq", "date", "Unnamed: 0")
MAX_LABELS = 50
LEAST_ROWS = 20


@dataclass(frozen=True)
class Examples:
    features: tuple[str, ...]
    labels: tuple[str, ...]
    rows: NDArray[Any]
    truth: NDArray[Any]  # label numbers
    notes: list[str]  # what was left out or renamed

    def for_model(self, names: Collection[str]) -> Iterator[tuple[dict[str, float], str]]:
        """Each row's features by name, with its label."""
        for name in names:
            if name not in self.features:
                raise InputError(f"the table has no column {name}{suggestion(name, self.features)}")
        return (
            (dict(zip(self.features, row, strict=True)), self.labels[label])
            for row, label in zip(self.rows.tolist(), self.truth, strict=True)
        )


def examples_from(table: Table, label: str = "", ignore: Sequence[str] = ()) -> Examples:
    numeric = [column for column in range(len(table.names)) if table.holds_numbers(column)]
    ignored = {table.column(name) for name in ignore}
    ignored |= {column for column in map(table.find, PLACE_COLUMNS) if column is not None}
    if any(table.names):  # a column that was left without a name numbers the rows
        ignored |= {column for column in numeric if not table.names[column]}
    target = _label_column(table, label, {*numeric, *ignored})
    columns = [column for column in numeric if column not in {target, *ignored}]
    if not 0 < len(columns) <= MAX_ENTRIES:
        raise table.error(f"it has {len(columns)} columns of features; 1 to {MAX_ENTRIES} will do")
    features = _feature_names(table, columns)
    # By name, so that the order of the columns cannot change the model.
    columns = sorted(columns, key=lambda column: _natural(features[column]))
    with np.errstate(over="ignore"):
        rows = np.column_stack([table.numbers(column) for column in columns]).astype(np.float32)
    texts = _one_spelling(table.texts(target))
    if not any(texts):
        raise table.error(f"the column of labels, {table.names[target]}, is empty")
    is_whole = ~np.isnan(rows).any(axis=1) & (np.array(texts) != "")
    labels, truth = np.unique(np.array(texts)[is_whole], return_inverse=True)
    if len(truth) < LEAST_ROWS:
        gaps = np.isnan(rows).sum(axis=0)
        worst = f"; {features[columns[gaps.argmax()]]} lacks {gaps.max()}" if gaps.any() else ""
        raise table.error(f"it has {len(truth)} whole rows, and {LEAST_ROWS} are needed{worst}")
    if not 2 <= len(labels) <= min(MAX_LABELS, len(truth) // 2):
        raise table.error(
            f"{table.names[target] or 'the last column'} has {len(labels)} different values, but "
            f"labels are 2 to {MAX_LABELS} that recur; name their column with --label"
        )
    notes = [
        f"The column {table.names[column]} is the feature {name}."
        for column, name in features.items()
        if table.names[column] not in ("", name)
    ]
    unused = [name for at, name in enumerate(table.names) if name and at not in (target, *columns)]
    if unused:
        notes.append(f"Columns that are no features: {', '.join(unused)}.")
    if not is_whole.all():
        line = table.rows[int(is_whole.argmin())].line
        notes.append(f"Rows left out for a missing value: {(~is_whole).sum()}, from line {line}.")
    names = tuple(features[column] for column in columns)
    return Examples(names, tuple(labels.tolist()), rows[is_whole], truth, notes)


def _label_column(table: Table, label: str, others: set[int]) -> int:
    named = table.column(label) if label else table.find(*LABEL_COLUMNS)
    if named is not None:
        return named
    texts = [at for at in range(len(table.names)) if at not in others and any(table.texts(at))]
    if len(texts) == 1:
        return texts[0]
    if not any(table.names):
        return len(table.names) - 1
    raise table.error("it is not clear which column holds the labels; name it with --label")


def _feature_names(table: Table, columns: Sequence[int]) -> dict[int, str]:
    """Names that a robot file can hold."""
    names = {}
    for column in columns:
        letters = unicodedata.normalize("NFKD", table.names[column]).encode("ascii", "ignore")
        name = re.sub(r"\W+", "_", letters.decode()).strip("_")
        names[column] = name if NAME.fullmatch(name) else f"column_{name or column + 1}"
    name, count = Counter(names.values()).most_common(1)[0]
    if count > 1:
        raise table.error(f"{count} columns would be the feature {name}; rename them")
    return names


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name.casefold())


def _one_spelling(texts: Sequence[str]) -> list[str]:
    """`Left`, `left.` and `left` are one label, spelled the commoner way."""
    keys = {text: unicodedata.normalize("NFKC", text).casefold().rstrip(".") for text in set(texts)}
    spelling: dict[str, str] = {}
    for text, _ in Counter(texts).most_common():
        spelling.setdefault(keys[text], "" if is_error(text) else text)
    return [spelling[keys[text]] for text in texts]
