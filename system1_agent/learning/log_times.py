"""When each row of a sensor's log was read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .table import Table

TIME_COLUMNS = ("time", "stamp", "timestamp", "t", "seconds")
LONGEST_GAP = 10.0


def log_times(table: Table, rate: float | None) -> NDArray[Any]:
    """Seconds from the start, always rising: a step back is a gap between two recordings."""
    if rate:
        return np.arange(len(table.rows)) / rate
    column = table.find(*TIME_COLUMNS) if any(table.names) else 0
    if column is None or not table.holds_numbers(column):
        raise table.error("it has no column `time` in seconds; add one, or give --rate")
    times = table.numbers(column)
    if not np.isfinite(times).all():
        line = table.rows[int(np.argmin(np.isfinite(times)))].line
        raise table.error(f"line {line} has no time")
    intervals = np.diff(times)
    usual = float(np.median(intervals)) if len(intervals) else 0.1
    if not 0 < usual < 1:
        raise table.error(f"its rows are {usual:g} s apart; give times in seconds, or give --rate")
    intervals[(intervals < 0) | (intervals > LONGEST_GAP)] = LONGEST_GAP
    return np.concatenate([[0.0], np.cumsum(intervals)])
