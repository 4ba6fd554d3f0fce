"""Wanted against allowed speed over a drive of any length, in a fixed number of slices."""

from __future__ import annotations

import math
from itertools import groupby
from typing import NamedTuple

from ...vocabulary import Action, Decision, Velocity

MAX_SLICES = 1600
WIDTH = 1000.0
_SEVERITY = (Action.IDLE, Action.GO, Action.SLOW, Action.STOP)


class _Slice(NamedTuple):
    """The decision that was held back most, so that the briefest stop shows at any scale."""

    severity: int
    cut: float
    wanted: Velocity
    allowed: Velocity


class SpeedChart(NamedTuple):
    title: str
    height: float
    wanted: str  # SVG paths
    allowed: str
    levels: list[tuple[float, str]]


class Timeline:
    def __init__(self, start: float) -> None:
        self._start = self._end = start
        self._period = 0.02
        self._slices: dict[int, _Slice] = {}

    def take(self, at: float, decision: Decision) -> None:
        self._end = at
        while (index := int((at - self._start) / self._period)) >= MAX_SLICES:
            finer, self._slices, self._period = self._slices, {}, 2 * self._period
            for old, each in finer.items():
                self._put(old // 2, each)
        wanted, allowed = decision.wanted, decision.allowed
        if wanted.is_finite and allowed.is_finite:
            cut = wanted.speed - allowed.speed + 0.1 * (abs(wanted.turn) - abs(allowed.turn))
            self._put(index, _Slice(_SEVERITY.index(decision.action), cut, wanted, allowed))

    def x(self, at: float) -> float:
        return round(WIDTH * min((at - self._start) / max(self._end - self._start, 1e-3), 1), 1)

    def times(self) -> list[tuple[float, float]]:
        return [(self.x(at), at) for at in _ticks(self._start, self._end, 10)]

    def bands(self) -> list[tuple[Action, float, float]]:
        """Each action, where it starts, and its width."""
        bands = []
        for stretch in self._stretches():
            for severity, same in groupby(stretch, lambda index: self._slices[index].severity):
                indices = list(same)
                left, right = self._edge(indices[0]), self._edge(indices[-1] + 1)
                bands.append((_SEVERITY[severity], left, round(max(right - left, 0.8), 1)))
        return bands

    def charts(self) -> list[SpeedChart]:
        return [self._chart("m/s", 150, turning=False), self._chart("rad/s", 90, turning=True)]

    def _put(self, index: int, new: _Slice) -> None:
        if index not in self._slices or new[:2] > self._slices[index][:2]:
            self._slices[index] = new

    def _edge(self, index: int) -> float:
        return self.x(self._start + index * self._period)

    def _stretches(self) -> list[list[int]]:
        """Of slices between the drive's gaps."""
        stretches: list[list[int]] = []
        for index in sorted(self._slices):
            if not stretches or (index - stretches[-1][-1] - 1) * self._period > 1.0:
                stretches.append([])
            stretches[-1].append(index)
        return stretches

    def _chart(self, title: str, height: float, *, turning: bool) -> SpeedChart:
        def value(velocity: Velocity) -> float:
            return velocity.turn if turning else math.copysign(velocity.speed, velocity.x)

        values = [value(v) for each in self._slices.values() for v in (each.wanted, each.allowed)]
        low, high = min([0.0, *values]) * 1.1, max([0.1, *values]) * 1.1

        def y(level: float) -> float:
            return round(height * (high - level) / (high - low), 1)

        def path(field: str) -> str:
            moves = []
            for stretch in self._stretches():
                levels = [y(value(getattr(self._slices[index], field))) for index in stretch]
                moves.append(f"M{self._edge(stretch[0])} {levels[0]}")
                for index, level, last in zip(stretch[1:], levels[1:], levels, strict=False):
                    moves += [f"H{self._edge(index)}V{level}"] * (level != last)
                moves.append(f"H{self._edge(stretch[-1] + 1)}")
            return "".join(moves)

        levels = [(y(level), f"{level:g}") for level in _ticks(low, high, 4)]
        return SpeedChart(title, height, path("wanted"), path("allowed"), levels)


def round_step(span: float, most: int) -> float:
    """The least of 1, 2 or 5 times a power of ten that cuts the span into at most `most` pieces."""
    least = max(span, 1e-3) / most
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _ticks(low: float, high: float, most: int) -> list[float]:
    step = round_step(high - low, most)
    return [round(n * step, 6) for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
