"""Judges a laser scan: its beams become sectors of about two degrees."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from ..settings.rangers import ScanSettings
from ..vocabulary import Finding, InputError, Judgment, ScanReading, Sector, wrap
from .judge import Judge

MAX_BEAMS = 20_000
SECTOR_WIDTH = math.radians(2)
# Further returns count as free up to here, which keeps judgments small and allows for about 2 m/s.
SIGHT = 3.0
MAX_MERGED = 15
MAX_SWEEP_TIME = 0.25


class ScanJudge(Judge[ScanSettings, ScanReading]):
    def forget(self) -> None:
        self._previous, self._changed_at = b"", 0.0

    def judge(self, reading: ScanReading, captured: float) -> Judgment:
        assert self.mount
        ranges = _checked(reading)
        sight = min(reading.range_max, SIGHT) if reading.range_max > 0 else SIGHT
        distances = self._distances(reading, ranges, sight)
        if np.isnan(distances).all():
            raise InputError("none of its beams gives a range")
        has_return = bool((np.isfinite(ranges) & (distances > 0) & (distances < sight)).any())
        if not has_return or ranges.tobytes() != self._previous:
            self._previous, self._changed_at = ranges.tobytes(), captured
        nearest = float(np.nanmin(distances))
        # A scan is stamped when its sweep starts, so it is one sweep old when it arrives.
        sweep = min(reading.scan_time, MAX_SWEEP_TIME) if reading.scan_time > 0 else 0.0
        return self.judgment(
            captured,
            valid_for=self.settings.timeout + sweep,
            label="obstacle" if nearest < sight else "free",
            reason=f"nearest {nearest:.2f} m" if nearest < sight else f"free to {sight:.1f} m",
            sectors=self._sectors(reading, distances, sight),
            unchanged_for=captured - self._changed_at,
        )

    def _distances(
        self, reading: ScanReading, ranges: NDArray[np.float64], sight: float
    ) -> NDArray[np.float64]:
        """NaN where a beam tells nothing, and `sight` where it met nothing."""
        least = reading.range_min if reading.range_min > 0 else 0.01
        # Many lidars send zero for no return. Only all of them at once is a fault.
        no_return = np.isfinite(ranges) & (ranges < least)
        if (no_return | np.isnan(ranges)).all():
            return np.full_like(ranges, np.nan)
        distances = np.clip(np.where(no_return, np.nan, ranges), 0.0, sight)
        distances[distances < self.settings.mask_radius] = np.nan
        if self.settings.mask:
            angles = reading.angle_min + reading.angle_increment * np.arange(len(ranges))
            for start, end in zip(self.settings.mask[::2], self.settings.mask[1::2], strict=True):
                masked = (angles - start) % math.tau <= (end - start) % math.tau
                distances[masked], no_return[masked] = np.nan, False
        # Free only where no neighbour in the sector has a return, since the nearest one counts.
        distances[no_return] = sight
        return distances

    def _sectors(
        self, reading: ScanReading, distances: NDArray[np.float64], sight: float
    ) -> tuple[Sector, ...]:
        assert self.mount
        step = reading.angle_increment
        beams = min(max(1, round(SECTOR_WIDTH / abs(step))), len(distances))
        nearest = np.fmin.reduceat(distances, np.arange(0, len(distances), beams))
        upright = math.copysign(1.0, math.cos(self.mount.roll) * math.cos(self.mount.pitch))
        ahead = self.mount.yaw + (math.pi if math.cos(self.mount.pitch) < 0 else 0.0)
        indices = np.arange(len(nearest))
        is_free = nearest == sight
        # A sector begins at each return, and every so often along a run of free ones.
        run_began = np.maximum.accumulate(np.where(is_free, 0, indices + 1))
        firsts = np.flatnonzero(~is_free | ((indices - run_began) % MAX_MERGED == 0))
        counts = np.diff(firsts, append=len(nearest))
        middles = reading.angle_min + step * (beams * (firsts + counts / 2) - 0.5)
        bearings = map(wrap, (ahead + upright * middles).tolist())
        widths = np.minimum(abs(step) * beams * counts, math.tau).tolist()
        free, obstacle = Finding.FREE, Finding.OBSTACLE
        sectors = (
            Sector(free if distance == sight else obstacle, bearing, width, distance)
            for bearing, width, distance in zip(
                bearings, widths, nearest[firsts].tolist(), strict=True
            )
            if not math.isnan(distance)
        )
        return tuple(sectors)


def _checked(reading: ScanReading) -> NDArray[np.float64]:
    count = len(reading.ranges)
    if not 0 < count <= MAX_BEAMS:
        raise InputError(f"its scan has {count} beams, and must have 1 to {MAX_BEAMS}")
    span = abs(reading.angle_increment) * (count - 1)
    if not (abs(reading.angle_min) < 100 and abs(reading.angle_increment) > 1e-6 and span < 7):
        raise InputError(
            f"its angles make no sense: {count} beams from {reading.angle_min:g} "
            f"in steps of {reading.angle_increment:g} rad"
        )
    return np.asarray(reading.ranges, dtype=np.float64)
