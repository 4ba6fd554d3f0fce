"""Tells beams that a filter or a fault has blanked from beams that meet nothing.

Only +Inf plainly says that nothing is there. NaN, zero and values past the range may mean either,
so a wide run of them is judged by its past, by its borders, and by where it looks.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from .stray_beams import SAME_SURFACE, Floats, Mask

Beams = NDArray[np.intp]
WIDE, SUDDEN = math.radians(12), math.radians(20)
WIDEST_OPENING, WIDEST_MASK = math.radians(150), math.radians(200)
PORTABLE = 1.0  # m across; nothing larger is gone from one scan to the next
FADED = 0.95  # of the range


class BlindBeams:
    def __init__(self, count: int, step: float) -> None:
        self.shape = count, step
        self._step = abs(step)
        self._beside = np.arange(1, 3 + round(WIDE / self._step))
        self._before = np.full(count, np.nan)
        self._has_spoken, self._is_lost = np.zeros(count, bool), np.zeros(count, bool)

    def find(self, ranges: Floats, is_mute: Mask, is_ahead: Mask, most: float, near: float) -> Mask:
        """`most` is the lidar's range. Returns within `near` are too strong to fade by chance."""
        returns = np.where(is_mute, np.nan, ranges.clip(0, 1e3))
        close = np.where(returns < near, returns, np.nan)
        before, self._before = self._before, close
        self._has_spoken |= ~is_mute
        self._is_lost &= is_mute
        is_blind = np.zeros(len(ranges), bool)
        for run in self._wide_runs(is_mute):
            # A turn only moves returns to other beams.
            if (np.isnan(close).sum() - np.isnan(before).sum()) * self._step > SUDDEN:
                self._is_lost[self._vanished(run, before)] = True
            unproven, width = run[~self._has_spoken[run]], len(run) * self._step
            borders = returns.take([run[0] - self._beside, run[-1] + self._beside], mode="wrap")
            fades = [each[0] + 2 * max(each[0] - each[1], 0) > FADED * most for each in borders]
            is_cut = (borders[:, 0] < near).all() and np.isfinite(borders).all()
            is_masked = (
                len(unproven) == len(run) and is_cut and not any(fades) and width < WIDEST_MASK
            )
            if is_masked or self._is_lost[run].any() or (ranges == math.inf).any():
                is_blind[run] = True
            elif len(unproven) * self._step >= WIDE and not (all(fades) and width < WIDEST_OPENING):
                # Filters hide the robot's own body, which is not what lies ahead of it.
                is_blind[unproven] = ~is_ahead[unproven]
        return is_blind

    def _wide_runs(self, is_mute: Mask) -> list[Beams]:
        start = int(is_mute.argmin())
        edges = np.flatnonzero(np.diff(np.roll(is_mute, -start), prepend=False, append=False))
        spans = edges.reshape(-1, 2) + start
        wide = spans[(spans[:, 1] - spans[:, 0]) * self._step >= WIDE]
        return [np.arange(*span) % len(is_mute) for span in wide]

    def _vanished(self, run: Beams, before: Floats) -> Beams:
        """The beams whose returns have gone, unless a whole small thing was taken away."""
        gone = run[~np.isnan(before[run])]
        if len(gone) * self._step < SUDDEN:
            return gone[:0]
        points = before[gone] * np.exp(1j * self._step * gone)
        ends = before[[run[0], run[-1]]] - before.take([run[0] - 1, run[-1] + 1], mode="wrap")
        is_torn = (np.abs(ends) < SAME_SURFACE).any()
        return gone if is_torn or np.abs(points - points[0]).max() > PORTABLE else gone[:0]
