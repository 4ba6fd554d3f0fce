"""The numbers in a table's cells, however the spreadsheet's locale wrote them."""

import math
import re
import unicodedata
from collections.abc import Iterable

_MISSING = {"", "-", "--", "?", "na", "n/a", "nan", "null", "none"}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0!?]+")
_TRUTHS = {"true": 1.0, "false": 0.0}
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019", "--'", "\u200b\ufeff")
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_PLAIN = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?"),
}


def tidy(cell: str) -> str:
    if not cell.isascii() or not cell.isprintable():
        cell = _CONTROLS.sub("", unicodedata.normalize("NFC", cell).translate(_TYPOGRAPHY))
        cell = " ".join(cell.split())
    return cell.strip()


def is_error(cell: str) -> bool:
    return bool(_SPREADSHEET_ERROR.fullmatch(cell))


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING or is_error(cell)


def number(cell: str, decimal_mark: str) -> float | None:
    """NaN for a missing value, and None for what is no number."""
    if decimal_mark == "." and _PLAIN.fullmatch(cell):
        return float(cell)
    if is_missing(cell):
        return math.nan
    if cell.lower() in _TRUTHS:
        return _TRUTHS[cell.lower()]
    text = unicodedata.normalize("NFKC", cell)
    scale = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").rstrip()
    if _GROUPED[decimal_mark].fullmatch(text):
        text = re.sub(f"[^-\\d{decimal_mark}]", "", text)
    elif decimal_mark == "," and "." in text:
        return None
    text = text.replace(decimal_mark, ".")
    return float(text) / scale if _PLAIN.fullmatch(text) else None


def is_number(cell: str) -> bool:
    """In any locale."""
    return not is_missing(cell) and (number(cell, ".") is not None or number(cell, ",") is not None)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the first telling cell shows; None if all are like 1,234 or have no comma."""
    for cell in cells:
        if "," in cell or "." in cell:
            marks = [mark for mark in ".," if number(cell, mark) is not None]
            if len(marks) == 1:
                return marks[0]
    return None
