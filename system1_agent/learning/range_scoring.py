"""Scores a ranger's judge, and two baselines, on a log that has the true distance."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..perception.ranger.judge import UNCONFIRMED, USUAL_MIN_RANGE, RangeJudge
from ..perception.ranger.settings import RangeSettings
from ..settings.rules import ConfidenceSettings
from ..vocabulary import Finding, InputError, Mount, RangeReading
from .confidence import Predictions
from .log_times import log_times
from .table import Table

# An obstacle is said to be near under NEAR. That is needed under CLOSE, and wrong beyond FAR.
CLOSE, NEAR, FAR = 0.4, 0.55, 0.7
APPROACH_SPEED = 0.1
TRUTH_COLUMNS = ("truth", "true_range", "true_distance", "range", "distance")
READING_COLUMNS = ("reading", "measured", "sonar", "sonar1", "range", "distance")
SURE = ConfidenceSettings().sure


class RangeLog(NamedTuple):
    times: NDArray[Any]
    readings: NDArray[Any]
    truth: NDArray[Any]


class RangeEstimates(NamedTuple):
    """For each reading. A distance is NaN where the sensor was called broken."""

    sure_distance: NDArray[Any]
    nearest: NDArray[Any]
    confidence: NDArray[Any]  # in the nearest


@dataclass(frozen=True)
class RangeScore:
    phantoms: int  # stretches of false echoes, under the key that --json prints
    misses: int  # readings
    lag: float | None  # s behind the raw readings; None if it never approaches
    broken: int  # readings


def range_log(
    table: Table, reading: str = "", truth: str = "", rate: float | None = None
) -> RangeLog:
    true = table.column(truth) if truth else table.find(*TRUTH_COLUMNS)
    if true is None:
        raise table.error("it has no column `truth` with the true distance; name it with --truth")
    others = (column for column in map(table.find, READING_COLUMNS) if column not in (None, true))
    read = table.column(reading) if reading else next(others, None)
    if read is None:
        raise table.error("it needs two columns, the reading (--column) and the truth (--truth)")
    log = RangeLog(log_times(table, rate), table.numbers(read), table.numbers(true))
    known = np.isfinite(log.truth)
    if not known.any() or np.median(log.truth[known]) > 20:
        raise table.error(f"{table.names[true]} must hold the true distances, in metres")
    return RangeLog(*(values[known] for values in log))


def judged(log: RangeLog, **settings: Any) -> RangeEstimates:
    judge = RangeJudge("range", RangeSettings(type="range", topic="log", mount=Mount(), **settings))
    said = [(0.0, 0.0, 0.0)] * len(log.times)
    for index, (time, value) in enumerate(zip(log.times.tolist(), log.readings, strict=True)):
        try:
            judgment = judge.judge(RangeReading("range", time, float(value)), time)
        except InputError:
            said[index] = (math.nan, math.nan, 0.0)
            continue
        sectors = judgment.sectors if judgment else ()
        found = sorted((s.distance, s.confidence) for s in sectors if s.finding is Finding.OBSTACLE)
        sure = next((distance for distance, confidence in found if confidence >= SURE), math.inf)
        said[index] = (sure, *(found[0] if found else (math.inf, 1.0 if sectors else 0.0)))
    return RangeEstimates(*np.array(said).T)


def median_of_five(log: RangeLog) -> NDArray[Any]:
    """The usual remedy: drop the lost echoes, and take a running median."""
    kept: list[float] = []
    medians = []
    for value in log.readings:
        kept = [*kept[-4:], value] if value >= USUAL_MIN_RANGE else kept
        medians.append(sorted(kept)[len(kept) // 2] if kept else math.inf)
    return np.array(medians)


def score_range(log: RangeLog, distances: NDArray[Any]) -> RangeScore:
    phantom = (distances < NEAR) & (log.truth > FAR)
    missed = (distances >= NEAR) & (log.truth < CLOSE)
    return RangeScore(
        phantoms=int((np.diff(phantom.astype(int), prepend=0) == 1).sum()),
        misses=int(missed.sum()),
        lag=_lag(log, distances),
        broken=int(np.isnan(distances).sum()),
    )


def beside_baselines(log: RangeLog, said: RangeEstimates) -> dict[str, RangeScore]:
    ways = {"judge": said.sure_distance, "raw": log.readings, "median_of_five": median_of_five(log)}
    return {name: score_range(log, distances) for name, distances in ways.items()}


def range_outcomes(log: RangeLog, said: RangeEstimates) -> Predictions:
    right = np.where(said.nearest < NEAR, log.truth <= FAR, log.truth >= CLOSE)
    # Any lower, and the robot would stop for every false echo.
    return Predictions(said.confidence, right, log.truth < CLOSE, least=UNCONFIRMED + 0.05)


def _lag(log: RangeLog, distances: NDArray[Any], span: int = 4) -> float | None:
    with np.errstate(invalid="ignore", divide="ignore"):
        speed = (log.truth[:-span] - log.truth[span:]) / (log.times[span:] - log.times[:-span])
        good = (speed > APPROACH_SPEED) & (abs(log.readings - log.truth)[span:] < 0.1)
        lags = ((distances - log.readings)[span:] / speed)[good]
    lags = lags[np.isfinite(lags)]
    return float(np.median(lags)) if len(lags) else None
