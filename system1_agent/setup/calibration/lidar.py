"""What a lidar's scans tell of the robot's motion, of its own mount, and of the body round it."""

from __future__ import annotations

import cmath
import math
from itertools import pairwise

import numpy as np

from ...vocabulary.scan_matching import Outline, match
from .fitting import Array, Estimate, fit
from .tracks import LEAST_SPANS, STILL, Track

BIN = math.tau / 180
BINS = np.arange(180) * BIN - math.pi  # where each begins
FARTHEST = 10.0  # m; beyond it, returns are too sparse to show a surface


def scan_motion(scans: list[Array], times: Array, body: Array) -> tuple[Track, Track]:
    """The shift and the turn in the lidar's own frame. The body would show no motion."""
    outlines = (
        Outline(scan[~(np.abs(scan) < body[_bins(scan)] + 0.05) & (np.abs(scan) < FARTHEST)])
        for scan in scans
    )
    shifts, turns = np.full(len(scans) - 1, np.nan, complex), np.full(len(scans) - 1, np.nan)
    for at, pair in enumerate(pairwise(outlines)):
        if pose := match(*pair):
            shifts[at], turns[at] = complex(pose.x, pose.y) * cmath.rect(1, -pose.yaw / 2), pose.yaw
    return Track(times, shifts), Track(times, turns)


def own_body(scans: list[Array], within: float) -> Array:
    """For each bin, the range of what is near and stays the same in these scans, or else NaN."""
    ranges = np.full((len(scans), len(BINS)), 1e3)
    for row, scan in zip(ranges, scans, strict=True):
        np.minimum.at(row, _bins(scan), np.abs(scan))
    if len(scans) < 2 * LEAST_SPANS:
        return np.full(len(BINS), np.nan)
    usual = np.median(ranges, axis=0)
    stays = (np.abs(ranges - usual) < 0.03).mean(axis=0) > 0.7
    return np.where(stays & (usual < within), usual, np.nan)


def mask_of(is_body: Array) -> list[float]:
    """As pairs of angles, with a bin to spare on each side."""
    padded = is_body | np.roll(is_body, 1) | np.roll(is_body, -1)
    firsts = np.flatnonzero(padded & ~np.roll(padded, 1))
    lengths = [np.roll(padded, -first).argmin() for first in firsts]
    edges = np.column_stack([firsts, firsts + lengths]).astype(int) % len(BINS)
    return [round(angle, 2) for angle in BINS[edges].ravel().tolist()]


def fit_mount(shift: Track, turn: Track, robot: Track, lag: float) -> list[Estimate] | None:
    """The yaw, x and y at which the lidar's motion is the robot's. None if it never drove."""
    starts, ends, seen = shift.spans()
    turned, driven = turn.between(starts, ends), robot.between(starts - lag, ends - lag)
    rows = np.isfinite(driven) & (np.abs(seen) + np.abs(turned) > STILL)
    seen, turned, driven = seen[rows], turned[rows], driven[rows]
    if (np.minimum(np.abs(driven), np.abs(seen)) > 2 * STILL).sum() < LEAST_SPANS:
        return None

    def residuals(values: Array) -> Array:
        yaw, x, y, gain = values
        left = seen * cmath.rect(1, yaw) - 1j * turned * complex(x, y) - gain * driven
        return np.append(left.real, left.imag)

    guess = [cmath.phase(driven @ seen.conj()), 0.0, 0.0, 1.0]
    *found, gain = fit(residuals, guess, np.tile(starts[rows], 2), STILL / 4)
    return found if gain.value > 3 * gain.error else None


def _bins(scan: Array) -> Array:
    return np.asarray(((np.angle(scan) + math.pi) // BIN).astype(int) % len(BINS))
