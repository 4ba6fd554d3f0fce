"""Fits how the motors answer commands, along one axis. The model is the envelope's: they wait for
the reaction time, and then change speed at a constant rate."""

from __future__ import annotations

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from .fitting import Array, Estimate, cost, fit
from .tracks import LEAST_SPANS, SPAN, STILL, Track

BANDS = 4  # of speed each way, each with its own gain, since a motor is seldom proportional
TIMEOUTS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 5.0)
NEVER = 1e4
DELAY, FALL, RISE, TIMEOUT, GAINS = range(5)  # the parameters


class Motors(NamedTuple):
    delay: Estimate
    fall: Estimate  # s for each m/s, which stays finite for a stop that is too quick to see
    gain: Estimate
    timeout: Estimate | None
    silence: float  # the longest time for which it kept going without a command
    stops: int
    speed: float  # a usual one, in this drive


class _Model:
    def __init__(self, times: Array, wanted: Array, end: float) -> None:
        self.times, self.wanted = times, wanted
        self.gaps = np.diff(times, append=max(end, times[-1]))
        # A joystick passes through other commands, whose own gain could explain anything.
        later, top = wanted[np.searchsorted(times, times + SPAN) - 1], np.abs(wanted).max()
        held = wanted[(np.abs(later - wanted) < top / 10) & (wanted != 0)]
        bands = np.ceil(np.abs(held) / top * BANDS) * np.sign(held)
        self.levels = [float(np.median(held[bands == each])) for each in np.unique(bands)] or [top]
        self.is_new = np.diff(wanted, prepend=np.nan) != 0

    def speeds(self, values: Array) -> tuple[Array, Array]:
        """The corners of the speed's graph, without the delay."""
        fall, rise, timeout = (max(abs(each), 1e-3) for each in values[FALL:GAINS].tolist())
        targets = self.wanted * np.interp(self.wanted, self.levels, values[GAINS:])
        is_cut = self.gaps > timeout
        is_kept = self.is_new | np.roll(is_cut, 1)
        times = np.append(self.times[is_kept], self.times[is_cut] + timeout)
        order = times.argsort(kind="stable")
        targets = np.append(targets[is_kept], np.zeros(is_cut.sum()))[order]
        now, speed = self.times[0], 0.0
        corners = [(now - NEVER, speed), (now, speed)]
        for target, end in zip(
            targets.tolist(), [*times[order][1:].tolist(), now + NEVER], strict=True
        ):
            while speed != target and now < end:
                goal = 0.0 if speed * target < 0 else target
                needed = abs(goal - speed) * (fall if abs(goal) < abs(speed) else rise)
                speed = (
                    goal if now + needed <= end else speed + (goal - speed) * (end - now) / needed
                )
                now = min(now + needed, end)
                corners.append((now, speed))
            if now < end:
                corners.append((now := end, speed))
        return tuple(np.array(corners).T)

    def between(self, values: Array, starts: Array, ends: Array) -> Array:
        times, speeds = self.speeds(values)
        sums = np.append(0, (np.diff(times) * (speeds[1:] + speeds[:-1]) / 2).cumsum())
        at = np.array([starts, ends]) - values[DELAY]
        last = np.searchsorted(times, at) - 1
        gone = sums[last] + (at - times[last]) * (speeds[last] + np.interp(at, times, speeds)) / 2
        return np.asarray(gone[1] - gone[0])


def fit_motors(track: Track, times: Array, wanted: Array) -> Motors | None:
    """None if the track does not follow the commands."""
    spans = track.spans()
    starts, ends, seen = (each[spans[0] > times[0]] for each in spans)
    is_moving = np.abs(seen) > STILL
    if (np.abs(seen) > 2 * STILL).sum() < LEAST_SPANS or not wanted.any():
        return None
    model = _Model(times, wanted, ends[-1])
    silence = model.gaps[wanted != 0].max()
    usual = np.percentile(np.abs(seen[is_moving]), 80)

    def refit(values: Array, free: list[int], rows: Array) -> tuple[Array, list[Estimate]]:
        def residuals(some: Array) -> Array:
            values[free] = some
            return np.asarray(model.between(values, starts[rows], ends[rows]) - seen[rows])

        values = values.copy()
        found = fit(residuals, values[free].tolist(), starts[rows], 0.02 * usual)
        values[free] = [each.value for each in found]
        return values, found

    def scaled(values: Array) -> tuple[float, Array]:
        expected = model.between(values, starts, ends)
        # By the top speeds, since a mux or the base's own reflex may have held some commands back.
        gain = np.percentile(np.abs(seen), 95) / (np.percentile(np.abs(expected), 95) + 1e-6)
        values[GAINS:] *= (gain := math.copysign(gain, seen @ expected))
        return cost(seen - gain * expected, usual / 5), values

    def first_fit(timeouts: list[float]) -> tuple[float, Array, list[Estimate]]:
        ramps = np.array([0.15, 0.6, 1.8]) / np.abs(wanted).max()
        tries = product((0.05, 0.25, 0.6), ramps, timeouts)
        guesses = (scaled(np.array([d, k, k, t, *[1.0] * len(model.levels)])) for d, k, t in tries)
        values = min(guesses, key=lambda each: each[0])[1]
        rows = is_moving | (model.between(values, starts - SPAN, ends + SPAN) != 0)
        values, found = refit(values, list(range(len(values))), rows)
        return cost(seen - model.between(values, starts, ends), usual / 10), values, found

    left, values, found = first_fit([NEVER])
    if timeouts := [each for each in TIMEOUTS if each < silence - SPAN / 2]:
        cut = first_fit(timeouts)
        if cut[0] < 0.9 * left and cut[2][TIMEOUT].error < (cut[1][TIMEOUT] - 0.05) / 2:
            left, values, found = cut
    expected = model.between(values, starts, ends)
    gain = min(found[GAINS:], key=lambda each: each.error)
    miss = np.percentile(np.abs(seen - expected)[is_moving], 60)
    if miss > 0.17 * usual or gain.error > abs(gain.value) / 4:
        return None
    stops = [rows for rows in _stops(model, values, starts, ends) if rows.sum() >= 3]
    delay, fall = found[DELAY], found[FALL]
    if stops:  # they alone count, since a start may be slower or quicker
        free = [DELAY, FALL, *range(GAINS, len(values))]
        values, (delay, fall, *_) = refit(values, free, np.any(stops, axis=0))
        each = np.array([refit(values, [FALL], rows)[1][0] for rows in stops])
        # The robot must always achieve it, so a stop that was clearly longer widens the error.
        worst = (np.abs(each[:, 0]) - each[:, 1] / 2).max() - abs(fall.value)
        # A large error is itself uncertain, since a ramp is not linear in its length.
        wider = min(1 + 3 * fall.error / (abs(fall.value) + 1e-6), 1.6)
        delay = Estimate(delay.value, delay.error * wider)
        fall = Estimate(abs(fall.value), max(fall.error * wider, float(worst)))
    timeout = found[TIMEOUT] if values[TIMEOUT] < silence else None
    last = times + model.gaps - SPAN, times + model.gaps
    least = np.maximum(0.8 * np.abs(model.between(values, *last)), 0.1 * usual)
    kept_going = track.between(*last) * np.sign(wanted) > least
    silence = model.gaps[kept_going & (wanted != 0)].max(initial=0.0)
    speed = float(np.percentile(np.abs(expected / (ends - starts))[is_moving], 80))
    return Motors(delay, fall, gain, timeout, float(silence), len(stops), speed)


def _stops(model: _Model, values: Array, starts: Array, ends: Array) -> list[Array]:
    """For each sudden stop from a good speed, the spans round it."""
    corners, speeds = model.speeds(values)
    found = []
    for time in model.times[model.is_new & (model.wanted == 0)].tolist():
        speed = abs(np.interp(time, corners, speeds))
        rests = time + speed * abs(values[FALL])
        resumes = model.times[(model.times > time) & (model.wanted != 0)].min(initial=math.inf)
        if speed > 0.5 * np.abs(speeds).max() and resumes > rests:
            first, last = time - 2.5 * SPAN, min(rests + 2 * SPAN, resumes)
            found.append((starts > first + values[DELAY]) & (ends < last + values[DELAY]))
    return found


def least_speed(track: Track, times: Array, wanted: Array) -> tuple[float, float]:
    """The highest command at which the robot stood, and the lowest at which it drove."""
    starts, ends, seen = track.spans()
    firsts, lasts = np.searchsorted(times, starts - 2 * SPAN) - 1, np.searchsorted(times, ends)
    shares: dict[float, list[float]] = {}
    for first, last, end, speed in zip(firsts, lasts, ends, seen / (ends - starts), strict=True):
        held = wanted[max(first, 0) : last]
        # After a silence, the base may have timed out.
        if first >= 0 and held.all() and np.ptp(held) < 0.01 and end - times[last - 1] < 2:
            is_fed = np.diff(times[first:last], append=end).max() < 0.3
            if is_fed or speed / held[-1] > 0.5:
                shares.setdefault(round(abs(float(held[-1])), 2), []).append(speed / held[-1])
    drives = {level: np.median(each) > 0.25 for level, each in shares.items() if len(each) >= 3}
    drove = min((level for level in drives if drives[level]), default=math.inf)
    return max((level for level in drives if level < drove), default=0.0), drove


def slow_acceleration(track: Track, told: Track) -> Estimate | None:
    """None if it is too quick to see. It needs no model, so lost commands do no harm."""
    starts, _, seen = track.spans()
    speeds = [track.between(starts + at, starts + at + SPAN) / SPAN for at in (0, SPAN)]
    wanted = told.between(starts, starts + SPAN) / SPAN
    before, after = np.array(speeds) * np.sign(wanted)
    top = np.percentile(np.abs(seen), 98) / SPAN
    is_urged = np.abs(wanted) > 0.9 * np.nanmax(np.abs(wanted), initial=0)
    is_rising = is_urged & (before > 0.1 * top) & (after > before + 0.1 * top) & (after < 0.9 * top)
    if is_rising.sum() < 2 * LEAST_SPANS:
        return None
    low, usual, high = np.percentile((after - before)[is_rising] / SPAN, [25, 50, 75]).tolist()
    return Estimate(usual, high - low + 0.05 * usual) if high - low < usual / 4 else None
