"""Tells a lidar's false beams, as sunlight makes them, from thin things that one beam meets.

A thin thing is there scan after scan. A lidar that has been clean is believed at once.
"""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

NEIGHBOURS = 2  # beams to each side, since one may be lost
SAME_SURFACE = 0.06  # m between neighbours
NEAR = 1.5  # m within which a false beam matters
NOISE, CLOSING_SPEED, TURN_RATE = 0.03, 0.6, 1.5
MAX_PERIOD = 0.25
RECORD, NOISY_FROM = 50, 2  # scans that are remembered, and those of them with a false beam
SURE = 3  # sightings
MOST_RETURNS = 400  # of a scan that are kept to compare the next with
_BESIDE = np.array([each for each in range(-NEIGHBOURS, NEIGHBOURS + 1) if each])


class _Scan(NamedTuple):
    time: float
    angles: Floats
    distances: Floats
    sightings: NDArray[np.int_]


class StrayBeams:
    def __init__(self) -> None:
        self._scans: deque[_Scan] = deque(maxlen=2)
        self._record: deque[bool] = deque(maxlen=RECORD)

    @property
    def is_noisy(self) -> bool:
        return sum(self._record) >= NOISY_FROM

    def sightings(self, time: float, angles: Floats, distances: Floats) -> NDArray[np.int_]:
        """For each beam, how often its return has been seen, up to `SURE`. NaN is no return."""
        is_lone = distances < NEAR
        for offset in range(1, NEIGHBOURS + 1):
            alike = np.abs(distances[offset:] - distances[:-offset]) < SAME_SURFACE
            is_lone[offset:] &= ~alike
            is_lone[:-offset] &= ~alike
        lone, sightings = np.flatnonzero(is_lone), np.full(len(distances), SURE)
        sightings[lone] = 1
        for scan in self._scans if len(lone) else ():
            period = min(time - scan.time, MAX_PERIOD)
            aside = np.abs((angles[lone, None] - scan.angles + np.pi) % (2 * np.pi) - np.pi)
            same = (aside < TURN_RATE * period + NOISE) & (
                np.abs(distances[lone, None] - scan.distances) < NOISE + CLOSING_SPEED * period
            )
            before = (same * scan.sightings).max(axis=1, initial=0)
            sightings[lone] = np.clip(before + 1, sightings[lone], SURE)
        was_noisy = self.is_noisy
        self._record.append(bool(self._scans) and _any_false(distances, lone[sightings[lone] == 1]))
        kept = np.flatnonzero(distances < NEAR + 0.2)
        if len(kept) > MOST_RETURNS:
            kept = kept[:: len(kept) // MOST_RETURNS + 1]
            kept = np.union1d(kept, lone[:MOST_RETURNS]) if len(lone) else kept
        self._scans.append(_Scan(time, angles[kept], distances[kept], sightings[kept]))
        return sightings if was_noisy else np.full(len(distances), SURE)


def _any_false(distances: Floats, new: NDArray[np.intp]) -> bool:
    """What comes into range is new too, as is a wall seen edge-on or a thing that comes out from
    behind another. But those have a nearer return beside them."""
    if not len(new):
        return False
    beside = np.fmin.reduce(distances[(new[:, None] + _BESIDE) % len(distances)], axis=1)
    return bool((distances[new] < np.fmin(beside, NEAR - 0.3)).any())
