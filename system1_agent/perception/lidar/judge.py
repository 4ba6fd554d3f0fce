"""Judges a laser scan: its beams become sectors of about two degrees."""

from __future__ import annotations

import math
from itertools import compress

import numpy as np

from ...vocabulary import Finding, InputError, Judgment, Mount, ScanReading, Sector, wrap
from ..judge import Judge
from .blind_beams import BlindBeams
from .settings import ScanSettings
from .stray_beams import SURE, Floats, Mask, StrayBeams

MAX_BEAMS = 20_000
SECTOR_WIDTH = math.radians(2)
# Further returns count as free up to here, which keeps judgments small and allows for about 2 m/s.
SIGHT = 3.0
MAX_MERGED = 15
MAX_SWEEP_TIME = 0.25
UNCONFIRMED = 0.6
NOISY = "some of its beams are false, as in sunlight, so a lone one must be seen again"


class ScanJudge(Judge[ScanSettings, ScanReading]):
    def forget(self) -> None:
        self._previous, self._changed_at = b"", 0.0
        self._strays = StrayBeams()
        self._blind: BlindBeams | None = None

    def judge(self, reading: ScanReading, captured: float) -> Judgment:
        assert self.mount
        ranges, step = _checked(reading), reading.angle_increment
        angles = reading.angle_min + step * np.arange(len(ranges))
        least = reading.range_min if reading.range_min > 0 else 0.01
        most = reading.range_max if reading.range_max > 0 else math.inf
        sight, is_finite = min(most, SIGHT), np.isfinite(ranges)
        # For no return, lidars send zero, NaN or +Inf. Only +Inf may fill a whole scan.
        is_silent = np.isnan(ranges) | (is_finite & (ranges < least))
        is_masked = self._masked(ranges, angles, is_finite & ~is_silent)
        is_mute = (is_silent | (is_finite & (ranges > most))) & ~is_masked
        if not (self._blind and self._blind.fits(step, len(ranges))):
            ahead, upright = facing(self.mount)
            self._blind = BlindBeams(step, np.cos(ahead + upright * angles) > 0)
        is_masked |= self._blind.find(ranges, is_mute, most, min(0.8 * most, SIGHT))
        if (is_mute | is_masked).all():
            raise InputError("none of its beams gives a range")
        returns = np.where(is_silent | is_masked, np.nan, ranges.clip(0.0, sight))
        sightings = self._strays.sightings(captured, angles, returns)
        is_silent |= (sightings == 1) | (ranges >= most)
        distances = np.where(is_masked, np.nan, np.where(is_silent, sight, returns))
        # Many send the same for what is too near. A real return shows that nothing is.
        blind_zones = np.where(is_silent, min(least, sight), 0.0)
        # One value on every beam may be a driver's own for no return, which rightly repeats.
        measured = ranges[is_finite & ~is_silent & ~is_masked]
        has_return = len(measured) > 0 and (measured.min() < sight or np.ptp(measured) > 0)
        if not has_return or ranges.tobytes() != self._previous:
            self._previous, self._changed_at = ranges.tobytes(), captured
        nearest = float(np.fmin.reduce(distances))
        # A scan is stamped when its sweep starts, so it is one sweep old when it arrives.
        sweep = min(reading.scan_time, MAX_SWEEP_TIME) if reading.scan_time > 0 else 0.0
        return self.judgment(
            captured,
            valid_for=self.settings.timeout + sweep,
            label="obstacle" if nearest < sight else "free",
            reason=f"nearest {nearest:.2f} m" if nearest < sight else f"free to {sight:.1f} m",
            sectors=self._sectors(reading, distances, blind_zones, sightings == SURE, sight),
            warning=NOISY if self._strays.is_noisy else "",
            unchanged_for=captured - self._changed_at,
        )

    def _masked(self, ranges: Floats, angles: Floats, is_measured: Mask) -> Mask:
        """The beams that meet the robot itself. Minus infinity has no distance to mask it by."""
        masked = is_measured & (ranges < self.settings.mask_radius)
        for start, end in zip(self.settings.mask[::2], self.settings.mask[1::2], strict=True):
            masked |= (angles - start) % math.tau <= (end - start) % math.tau
        return masked

    def _sectors(
        self,
        reading: ScanReading,
        distances: Floats,
        blind_zones: Floats,
        is_sure: Mask,
        sight: float,
    ) -> tuple[Sector, ...]:
        assert self.mount
        step, (ahead, upright) = reading.angle_increment, facing(self.mount)
        beams = min(max(1, round(SECTOR_WIDTH / abs(step))), len(distances))
        starts = np.arange(0, len(distances), beams)
        nearest = np.fmin.reduceat(distances, starts)
        surely = np.fmin.reduceat(np.where(is_sure, distances, sight), starts)
        confidences = np.where(surely > nearest, UNCONFIRMED, 1.0)
        indices = np.arange(len(nearest))
        is_free = nearest == sight
        # A sector begins at each return, and every so often along a run of free ones.
        run_began = np.maximum.accumulate(np.where(is_free, 0, indices + 1))
        firsts = (~is_free | ((indices - run_began) % MAX_MERGED == 0)).nonzero()[0]
        counts = np.concatenate((firsts[1:], [len(nearest)])) - firsts
        middles = reading.angle_min + step * (beams * (firsts + counts / 2) - 0.5)
        # Digits that no lidar measures would fill half of the trace. The widths leave no slits.
        bearings = ((ahead + upright * middles + math.pi) % math.tau - math.pi).round(4).tolist()
        widths = np.minimum((abs(step) * beams * counts + 1.5e-4).round(4), math.tau).tolist()
        free, obstacle, distances = Finding.FREE, Finding.OBSTACLE, nearest[firsts].round(3)
        findings = [free if each else obstacle for each in is_free[firsts].tolist()]
        nears = np.maximum.reduceat(blind_zones, starts[firsts]).round(3).tolist()
        columns = bearings, widths, distances.tolist(), confidences[firsts].tolist(), nears
        rows = compress(zip(findings, *columns, strict=True), (~np.isnan(distances)).tolist())
        sectors = list(map(Sector._make, rows))
        # A doubtful return must not hide a sure one behind it.
        for index in np.flatnonzero((confidences < 1) & (surely < sight)).tolist():
            middle = reading.angle_min + step * (beams * (index + 0.5) - 0.5)
            behind = wrap(ahead + upright * middle), abs(step) * beams, float(surely[index])
            sectors.append(Sector(obstacle, *behind))
        return tuple(sectors)


def facing(mount: Mount) -> tuple[float, float]:
    """The bearing of the scan's zero, and -1 if it turns the other way since it is upside down."""
    ahead = mount.yaw + (math.pi if math.cos(mount.pitch) < 0 else 0.0)
    return ahead, math.copysign(1.0, math.cos(mount.roll) * math.cos(mount.pitch))


def _checked(reading: ScanReading) -> Floats:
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
