"""Judges a laser scan: its beams become sectors of about two degrees."""

from __future__ import annotations

import math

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
        self._strays, self._blind = StrayBeams(), BlindBeams(0, 1.0)

    def judge(self, reading: ScanReading, captured: float) -> Judgment:
        assert self.mount
        ranges = _checked(reading)
        sight = min(reading.range_max, SIGHT) if reading.range_max > 0 else SIGHT
        angles = reading.angle_min + reading.angle_increment * np.arange(len(ranges))
        least = reading.range_min if reading.range_min > 0 else 0.01
        # For no return, lidars send zero, NaN or +Inf. Only zero or NaN on all beams is a fault.
        is_silent = np.isnan(ranges) | (np.isfinite(ranges) & (ranges < least))
        is_masked = self._masked(ranges, angles, is_silent)
        most = reading.range_max if reading.range_max > 0 else math.inf
        is_mute = (is_silent | (np.isfinite(ranges) & (ranges >= most))) & ~is_masked
        if self._blind.shape != (shape := (len(ranges), reading.angle_increment)):
            self._blind = BlindBeams(*shape)
        ahead, upright = facing(self.mount)
        is_ahead = np.cos(ahead + upright * angles) > 0
        is_masked |= self._blind.find(ranges, is_mute, is_ahead, most, min(0.8 * most, SIGHT))
        if (is_silent | is_masked).all():
            raise InputError("none of its beams gives a range")
        returns = np.where(is_silent | is_masked, np.nan, np.clip(ranges, 0.0, sight))
        sightings = self._strays.sightings(captured, angles, returns)
        is_silent |= (sightings == 1) | (ranges >= most)
        distances = np.where(is_masked, np.nan, np.where(is_silent, sight, returns))
        # Many send the same for what is too near. A real return shows that nothing is.
        blind_zones = np.where(is_silent, min(least, sight), 0.0)
        has_return = bool(((returns > 0) & (returns < sight)).any())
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
            sectors=self._sectors(reading, distances, blind_zones, sightings == SURE, sight),
            warning=NOISY if self._strays.is_noisy else "",
            unchanged_for=captured - self._changed_at,
        )

    def _masked(self, ranges: Floats, angles: Floats, is_silent: Mask) -> Mask:
        """The beams that meet the robot itself. Minus infinity has no distance to mask it by."""
        masked = np.isfinite(ranges) & ~is_silent & (ranges < self.settings.mask_radius)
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
        firsts = np.flatnonzero(~is_free | ((indices - run_began) % MAX_MERGED == 0))
        counts = np.diff(firsts, append=len(nearest))
        middles = reading.angle_min + step * (beams * (firsts + counts / 2) - 0.5)
        bearings = map(wrap, (ahead + upright * middles).tolist())
        widths = np.minimum(abs(step) * beams * counts, math.tau).tolist()
        free, obstacle = Finding.FREE, Finding.OBSTACLE
        nears = np.maximum.reduceat(blind_zones, starts[firsts]).tolist()
        columns = bearings, widths, nearest[firsts].tolist(), confidences[firsts].tolist(), nears
        sectors = [
            Sector(free if distance == sight else obstacle, bearing, width, distance, sure, near)
            for bearing, width, distance, sure, near in zip(*columns, strict=True)
            if not math.isnan(distance)
        ]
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
