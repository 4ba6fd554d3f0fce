"""The robot's motion as each sensor shows it, and how far one such track lags behind another."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...vocabulary import Mount
from ...vocabulary.rotations import rotation
from ...vocabulary.twists import Twists
from .drive import Drive, Stream
from .fitting import Array, Estimate, cost, fit, gain_of

SPAN = 0.4  # s over which motion is compared; from one reading to the next it is mostly noise
STILL = 0.01  # m or rad in a span
LEAST_SPANS = 8  # with motion, from which anything is concluded
LAGS = np.arange(-0.6, 1.21, 0.05)
FASTEST = 5.0  # m/s; a pose or a range that changes faster has jumped


@dataclass
class Track:
    times: Array
    steps: Array  # m or rad from each time to the next, NaN if unknown; complex with a y in it

    def between(self, starts: Array, ends: Array) -> Array:
        def total(steps: Array) -> Array:
            sums = np.append(0, steps.cumsum())
            first, last = (np.interp(at, self.times, sums, np.nan, np.nan) for at in (starts, ends))
            return np.asarray(last - first)

        return np.where(total(np.isnan(self.steps)) > 0, np.nan, total(np.nan_to_num(self.steps)))

    def spans(self) -> tuple[Array, Array, Array]:
        """Their starts, their ends and the motion in each. Up to 25 begin in a second."""
        firsts = np.unique(self.times // 0.04, return_index=True)[1]
        lasts = np.minimum(np.searchsorted(self.times, self.times[firsts] + SPAN), len(self.steps))
        starts, ends = self.times[firsts], self.times[lasts]
        moved = self.between(starts, ends)
        is_known = np.isfinite(moved) & (ends > starts) & (ends < starts + 3 * SPAN)
        return starts[is_known], ends[is_known], moved[is_known]

    @property
    def moves(self) -> bool:
        return bool((np.abs(self.spans()[2]) > 2 * STILL).sum() >= LEAST_SPANS)

    @property
    def along_x(self) -> Track:
        return Track(self.times, self.steps.real)


class Motion(NamedTuple):
    shift: Track | None = None
    turn: Track | None = None


def commanded(drive: Drive) -> Motion:
    """As if the robot did at once what it was last told."""
    end = max((s.arrivals[-1] for s in drive.sensors.values() if s.items), default=0.0)
    times, x, y, turn = np.array(drive.commands).T
    times = np.append(times, max(end, times[-1]) + SPAN)
    return Motion(Track(times, (x + 1j * y) * np.diff(times)), Track(times, turn * np.diff(times)))


def by_odometry(stream: Stream) -> Motion:
    x, y, yaw = np.array([(each.pose.x, each.pose.y, each.pose.yaw) for each in stream.items]).T
    turns, times = (np.diff(yaw) + math.pi) % math.tau - math.pi, stream.times
    shifts = np.diff(x + 1j * y) * np.exp(-1j * (yaw[:-1] + turns / 2))
    is_known = np.abs(shifts) < FASTEST * np.maximum(np.diff(times), 0.05)
    return Motion(*(Track(times, np.where(is_known, each, np.nan)) for each in (shifts, turns)))


def is_echo(drive: Drive) -> bool:
    """Whether odometry is computed from the commands. What wheels measure is never so exact."""
    twists, commands = Twists(), np.array(drive.commands)
    speeds = np.array([twists.velocity(each).x for each in drive.odometry.items])
    exact = []
    for at, time in enumerate(drive.odometry.arrivals):
        if abs(speeds[at]) > STILL:
            first, last = np.searchsorted(commands[:, 0], [time - 1, time + 0.1])
            told = commands[max(first - 1, 0) : last, 1]
            held = speeds[
                max(np.searchsorted(drive.odometry.arrivals, time - SPAN) - 1, 0) : at + 1
            ]
            exact.append(np.ptp(held) < 1e-5 or (np.abs(told - speeds[at]) < 1e-5).any())
    return bool(sum(exact) > 0.4 * len(exact))


def by_gyroscope(stream: Stream, mount: Mount, unit: float, told: Track) -> Motion:
    values = np.array([(each.linear_acceleration, each.angular_velocity) for each in stream.items])
    is_valid = np.isfinite(values).all(axis=(1, 2))
    if is_valid.sum() < LEAST_SPANS:
        return Motion()
    times, up = stream.times[is_valid], np.median(values[is_valid, 0], axis=0)
    if not np.linalg.norm(up) > 0.7:  # it leaves gravity out
        up = rotation(mount.roll, mount.pitch, mount.yaw)[2]
    rates = values[is_valid, 1] @ up * unit / np.linalg.norm(up)
    is_straight = told.between(times - 1.5, times) == 0
    rates -= np.median(rates[is_straight]) if is_straight.any() else 0.0
    return Motion(turn=Track(times, (rates[1:] + rates[:-1]) / 2 * np.diff(times)))


def by_ranges(times: Array, ranges: Array, yaw: float, told: Track) -> Motion:
    """From the distance to what is ahead or behind, while the robot is not told to turn."""
    times, ranges = times[np.isfinite(ranges)], ranges[np.isfinite(ranges)]
    if len(times) > LEAST_SPANS:
        usual = np.median(sliding_window_view(np.pad(ranges, 2, "edge"), 5), axis=1)
        times, ranges = (each[np.abs(ranges - usual) < 0.03] for each in (times, ranges))
    if len(times) <= LEAST_SPANS or abs(math.cos(yaw)) < 0.7:
        return Motion()
    steps = -np.diff(ranges) * math.copysign(1, math.cos(yaw))
    turned = Track(told.times, np.abs(told.steps)).between(times[:-1] - 1, times[1:])
    is_known = (turned < 0.1) & (np.abs(steps) < 0.05 + FASTEST / 3 * np.diff(times))
    return Motion(Track(times, np.where(is_known, steps, np.nan)))


def lag_of(track: Track | None, reference: Track | None) -> tuple[Estimate, Estimate] | None:
    """How much later it shows the motion, and how much larger. None if the two do not agree."""
    if not (track and reference and track.moves):
        return None
    (starts, ends, seen), along = track.along_x.spans(), reference.along_x
    shown = np.array([along.between(starts - lag, ends - lag) for lag in LAGS])
    is_used = np.isfinite(shown[len(LAGS) // 3]) & (np.abs(np.nan_to_num(shown)) > STILL).any(0)
    if is_used.sum() < LEAST_SPANS:
        return None
    starts, ends, seen = starts[is_used], ends[is_used], seen[is_used]
    shown, usual = np.nan_to_num(shown[:, is_used]), float(np.percentile(np.abs(seen), 90)) + 1e-6
    best = np.argmin([cost(seen - gain_of(seen, each) * each, usual / 3) for each in shown])

    def residuals(values: Array) -> Array:
        lag, gain = values
        return np.asarray(np.nan_to_num(seen - gain * along.between(starts - lag, ends - lag)))

    lag, gain = fit(residuals, [LAGS[best], gain_of(seen, shown[best])], starts, 0.02 * usual)
    left = np.abs(residuals(np.array([lag.value, gain.value]))).sum()
    agrees = left < 0.4 * np.abs(seen).sum() and gain.error < abs(gain.value) / 3
    return (lag, gain) if agrees and lag.error < 0.15 else None
