"""Scores the IMU's judge on logs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..perception.imu.judge import ImuJudge
from ..perception.imu.settings import ImuSettings
from ..perception.imu.units import WrongUnitError
from ..vocabulary import ImuReading, InputError, Motion
from .confidence import Predictions
from .log_times import LONGEST_GAP, log_times
from .table import Table

FORCE_COLUMNS = ("linear_acceleration_", "a", "acc_", "accel_", "acceleration_")
RATE_COLUMNS = ("angular_velocity_", "w", "g", "gyro_", "gyr_")
DEFAULTS = ImuSettings(type="imu", topic="log")
BROKEN = "broken"


class ImuLog(NamedTuple):
    times: NDArray[Any]
    forces: NDArray[Any]
    rates: NDArray[Any]
    windows: list[str]  # for each row, the collision that it belongs to, or ""


class ImuFinding(NamedTuple):
    label: str
    confidence: float
    reason: str = ""


@dataclass(frozen=True)
class ImuScore:
    seconds: float
    collisions: int
    caught: int
    false_impacts: int
    stretches: dict[str, int]  # of each label but steady


def imu_log(table: Table, rate: float | None = None) -> ImuLog:
    """A table without names holds the time, three accelerations and three rates."""
    if any(table.names):
        columns = [_axis(table, n, axis) for n in (FORCE_COLUMNS, RATE_COLUMNS) for axis in "xyz"]
    elif len(table.names) >= 7:
        columns = list(range(1, 7))
    else:
        raise table.error("without column names it needs seven: time, ax, ay, az, wx, wy, wz")
    values = np.column_stack([table.numbers(column) for column in columns])
    window = table.find("window")
    windows = [""] * len(values) if window is None else table.texts(window)
    return ImuLog(log_times(table, rate), values[:, :3], values[:, 3:], windows)


def judged(
    logs: Sequence[ImuLog], settings: ImuSettings = DEFAULTS
) -> tuple[list[list[ImuFinding]], ImuSettings]:
    """Plays one robot's logs in order to one judge. The settings come back with their units."""
    judge, start = ImuJudge("imu", settings), 0.0
    said: list[list[ImuFinding]] = []
    for log in logs:
        said.append([])
        rows = zip(
            (log.times + start).tolist(), log.forces.tolist(), log.rates.tolist(), strict=True
        )
        for time, force, rates in rows:
            try:
                judgment = judge.judge(ImuReading("imu", time, tuple(force), tuple(rates)), time)
                said[-1].append(ImuFinding(judgment.label, judgment.confidence, judgment.reason))
            except InputError as error:
                if isinstance(error, WrongUnitError) and _agrees(log, error):
                    return judged(logs, replace(settings, **error.remedy))
                said[-1].append(ImuFinding(BROKEN, 1.0, str(error)))
        start += log.times[-1] + LONGEST_GAP
    return said, settings


def score_imu(log: ImuLog, said: Sequence[ImuFinding]) -> ImuScore:
    onsets = [at for at, one in enumerate(said) if not at or one.label != said[at - 1].label]
    hit = [log.windows[at] for at in onsets if said[at].label == Motion.IMPACT]
    intervals = np.diff(log.times)
    return ImuScore(
        seconds=float(intervals[intervals < 1].sum()),
        collisions=len(set(log.windows) - {""}),
        caught=len(set(hit) - {""}),
        false_impacts=hit.count(""),
        stretches=dict(Counter(said[at].label for at in onsets if said[at].label != Motion.STEADY)),
    )


def imu_outcomes(logs: Sequence[ImuLog], said: Sequence[Sequence[ImuFinding]]) -> Predictions:
    """One for each collision and each other second: its surest impact, or its greatest doubt."""
    outcomes = []
    for log, of_log in zip(logs, said, strict=True):
        spans = [window or int(time) for window, time in zip(log.windows, log.times, strict=True)]
        for span, group in groupby(zip(spans, of_log, strict=True), key=lambda pair: pair[0]):
            judgments = [one for _, one in group]
            impacts = [one.confidence for one in judgments if one.label == Motion.IMPACT]
            confidence = max(impacts) if impacts else min(one.confidence for one in judgments)
            collided = isinstance(span, str)
            outcomes.append((confidence, bool(impacts) == collided, collided))
    return Predictions(*np.array(outcomes).T)


def _axis(table: Table, prefixes: Sequence[str], axis: str) -> int:
    found = table.find(*(prefix + axis for prefix in prefixes))
    if found is None:
        raise table.error(f"there is no column {prefixes[0]}{axis} or {prefixes[1]}{axis}")
    return found


def _agrees(log: ImuLog, error: WrongUnitError) -> bool:
    """A long fall reads like data in g for a moment, so the whole log has to agree."""
    in_g = np.nanmedian(np.linalg.norm(log.forces, axis=1)) < 2
    return "rate_unit" in error.remedy or bool(in_g)
