"""How a lidar moved between two scans, by point-to-line ICP. Points are complex numbers."""

from __future__ import annotations

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from .geometry import Pose

Points = NDArray[np.complex128]

SPACING = 0.05  # m; nearer points are averaged, so that noise does not turn a wall's normal
LEAST_POINTS = 20
BEARINGS, MOST_TURN = 180, 0.9  # that are compared, and rad searched, for a first guess of the turn
NEIGHBOURS = np.arange(-4, 5)  # by bearing, among which a point's partner is looked for
TOLERANCES = (0.2, 0.1, 0.05, 0.03, 0.02, 0.02)  # m, for each iteration
DAMPING = 0.01  # keeps an open direction from taking any step
LEAST_FIT = 0.3  # the share of points that must find a partner
LEAST_GRIP = 0.02  # the share of them that must face the least certain direction


class Outline:
    """A scan's returns, prepared once for matching. They must come in the order of the beams."""

    def __init__(self, returns: Points) -> None:
        along = np.concatenate(
            ([-1, 0], np.abs(returns[1:] - returns[:-1]).cumsum() // SPACING, [-1])
        )
        edges = (along[1:] != along[:-1]).nonzero()[0]
        if len(returns):
            returns = np.add.reduceat(returns, edges[:-1]) / (edges[1:] - edges[:-1])
        bearings = np.angle(returns)
        order = bearings.argsort()
        self.points: Points = returns[order]
        self.bearings, points, numbers = bearings[order], self.points, np.arange(len(order))
        back = points - points.take(numbers - 2, mode="wrap")
        ahead = points.take(numbers + 2, mode="wrap") - points
        is_straight = np.abs(np.angle(ahead * back.conj())) < 0.6  # a corner has no normal
        self.normals = is_straight * 1j * np.exp(1j * np.angle(back + ahead))


def match(before: Outline, after: Outline, guess: Pose | None = None) -> Pose | None:
    """Where `after` was taken, seen from `before`; None if they differ too much.

    A bare corridor leaves a direction open, in which the guess stands. Without a guess, that gives
    None, and the two must be within about 0.3 m.
    """
    if min(len(before.points), len(after.points)) < LEAST_POINTS:
        return None
    shift, turn = (complex(guess.x, guess.y), guess.yaw) if guess else (0j, _turn(before, after))
    numbers, unturn = np.arange(len(after.points)), before.normals.conj()
    for tolerance in TOLERANCES:
        turned = after.points * cmath.rect(1, turn)
        moved = turned + shift
        places = before.bearings.searchsorted(np.arctan2(moved.imag, moved.real))
        near = before.points.take(places[:, None] + NEIGHBOURS, mode="wrap") - moved[:, None]
        nearest = np.abs(near).argmin(axis=1)
        offsets = near[numbers, nearest]
        across = unturn.take(places + NEIGHBOURS[nearest], mode="wrap")
        errors = (offsets * across).real
        weights = ((np.abs(offsets) < 0.4) & (across != 0)) / (1 + (errors / tolerance) ** 2)
        rows = np.array([across.real, -across.imag, -(turned * across).imag, errors])
        sums = (rows[:3] * weights @ rows.T).tolist()
        x, y, yaw = _solved(sums)
        shift, turn = shift + complex(x, y), turn + yaw
    if weights.sum() <= LEAST_FIT * max(np.abs(after.normals).sum(), LEAST_POINTS):
        return None
    # The lesser eigenvalue of the shift's information, and its vector.
    (xx, xy, *_), (_, yy, *_), _ = sums
    spread, twice_the_angle = cmath.polar(complex(yy - xx, -2 * xy))
    if (xx + yy - spread) / 2 <= LEAST_GRIP * weights.sum():
        if guess is None:
            return None
        loose = cmath.rect(1, twice_the_angle / 2)
        shift -= loose * ((shift - complex(guess.x, guess.y)) / loose).real
    return Pose(shift.real, shift.imag, turn)


def _solved(sums: list[list[float]]) -> tuple[float, float, float]:
    """The three damped normal equations. LAPACK takes longer to call than this takes to run."""
    (xx, xy, xt, x), (_, yy, yt, y), (_, _, tt, t) = sums
    xx, yy, tt = xx + DAMPING, yy + DAMPING, tt + DAMPING
    yy, yt, y = yy - xy * xy / xx, yt - xy * xt / xx, y - xy * x / xx
    t = (t - xt * x / xx - yt * y / yy) / (tt - xt * xt / xx - yt * yt / yy)
    y = (y - yt * t) / yy
    return (x - xy * y - xt * t) / xx, y, t


def _turn(before: Outline, after: Outline) -> float:
    """The one at which the two scans' ranges agree best."""
    step = math.tau / BEARINGS
    bearings = np.arange(BEARINGS) * step
    ranges = np.interp(bearings, before.bearings, np.abs(before.points), period=math.tau)
    turns = np.arange(-round(MOST_TURN / step), round(MOST_TURN / step) + 1)
    bins = (np.rint(after.bearings / step).astype(int) + turns[:, None]) % BEARINGS
    misses = np.minimum(np.abs(ranges[bins] - np.abs(after.points)), 0.3)
    return float(turns[misses.sum(axis=1).argmin()] * step)
