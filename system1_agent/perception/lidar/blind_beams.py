"""Tells beams that a filter or a fault has blanked from beams that meet nothing.

Only +Inf plainly says that nothing is there. NaN, zero and values past the range may mean either,
so a wide run of such mute beams is judged by its past, by its borders, and by where it looks.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .stray_beams import SAME_SURFACE, Floats, Mask

Beams = NDArray[np.intp]
WIDE = math.radians(12)
SUDDEN, SWEEPING = math.radians(20), math.radians(60)  # of near returns, and of any, that vanish
WIDEST_OPENING, WIDEST_MASK = math.radians(150), math.radians(200)
PORTABLE = 1.0  # m across; nothing larger is gone from one scan to the next
FADED = 0.95  # of the range


class BlindBeams:
    def __init__(self, step: float, is_ahead: Mask) -> None:
        count = len(is_ahead)
        self._step, self._is_behind = abs(step), ~is_ahead
        self._beside = np.arange(1, 3 + round(WIDE / self._step))
        self._before, self._had_close, self._had_mute = np.full(count, np.nan), 0, count
        self._is_unproven, self._is_lost = np.ones(count, bool), np.zeros(count, bool)

    def fits(self, step: float, count: int) -> bool:
        """Some lidars send a few beams more or fewer in each turn."""
        return abs(abs(step) / self._step - 1) + abs(count / len(self._before) - 1) < 0.3

    def find(self, ranges: Floats, is_mute: Mask, most: float, near: float) -> Mask:
        """`most` is the lidar's range. Returns within `near` are too strong to fade by chance."""
        is_blind = np.zeros(count := len(self._before), bool)
        for beams in self._blind(_resampled(ranges, count), _resampled(is_mute, count), most, near):
            is_blind[beams] = True
        return np.asarray(_resampled(is_blind, len(ranges)) & is_mute)

    def _blind(self, ranges: Floats, is_mute: Mask, most: float, near: float) -> list[Beams]:
        returns = np.where(is_mute, np.nan, np.maximum(ranges, 0.0))
        has_close, mute = int(np.count_nonzero(returns < near)), int(np.count_nonzero(is_mute))
        # A turn only moves returns to other beams.
        is_sudden = (self._had_close - has_close) * self._step > SUDDEN
        is_sweeping = (mute - self._had_mute) * self._step > SWEEPING
        before, self._before = self._before, returns
        self._had_close, self._had_mute = has_close, mute
        self._is_unproven &= is_mute
        self._is_lost &= is_mute
        runs = self._wide_runs(is_mute) if mute * self._step >= WIDE else []
        if runs and (ranges == math.inf).any():
            return runs  # this lidar has its own value for no return
        if is_sudden or is_sweeping:
            close = before if is_sweeping else np.where(before < near, before, np.nan)
            for run in runs:
                self._is_lost[self._vanished(run, close)] = True
        return [self._blind_part(run, returns, most, near) for run in runs]

    def _wide_runs(self, is_mute: Mask) -> list[Beams]:
        count, least = len(is_mute), WIDE / self._step
        start = int(is_mute.argmin())
        ring = np.concatenate(([False], is_mute[start:], is_mute[:start], [False]))
        edges = ((ring[1:] != ring[:-1]).nonzero()[0] + start).tolist()
        spans = zip(edges[::2], edges[1::2], strict=True)
        return [np.arange(first, end) % count for first, end in spans if end - first >= least]

    def _blind_part(self, run: Beams, returns: Floats, most: float, near: float) -> Beams:
        if np.count_nonzero(self._is_lost[run]):
            return run
        unproven, width = run[self._is_unproven[run]], len(run) * self._step
        if len(unproven) * self._step < WIDE:
            return run[:0]
        borders = returns.take([run[0] - self._beside, run[-1] + self._beside], mode="wrap")
        ends = borders[:, :2].tolist()
        fades = [last + 2 * max(last - inner, 0) > FADED * most for last, inner in ends]
        is_cut = all(last < near for last, _ in ends) and not np.isnan(borders).any()
        if len(unproven) > 0.9 * len(run) and is_cut and not any(fades) and width < WIDEST_MASK:
            return run
        if all(fades) and width < WIDEST_OPENING:
            return run[:0]
        # Filters hide the robot's own body, which is not what lies ahead of it.
        return unproven[self._is_behind[unproven]]

    def _vanished(self, run: Beams, before: Floats) -> Beams:
        """The beams whose returns have gone, unless a whole small thing was taken away."""
        gone = run[~np.isnan(before[run])]
        if len(gone) * self._step < SUDDEN:
            return gone[:0]
        with np.errstate(invalid="ignore"):  # beams without a return are infinite
            points = before[gone] * np.exp(1j * self._step * gone)
            ends = before[[run[0], run[-1]]] - before.take([run[0] - 1, run[-1] + 1], mode="wrap")
            is_torn = (np.abs(ends) < SAME_SURFACE).any()
            return gone if is_torn or np.abs(points - points[0]).max() > PORTABLE else gone[:0]


def _resampled(beams: NDArray[Any], count: int) -> NDArray[Any]:
    if len(beams) == count:
        return beams
    return beams[((np.arange(count) + 0.5) * (len(beams) / count)).astype(np.intp)]
