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
LEAST_FIT = 0.3  # the share of points that must find a partner
LEAST_GRIP = 0.02  # the share of them that must face the least certain direction


class Outline:
    """A scan's returns, prepared once for matching. They must come in the order of the beams."""

    def __init__(self, returns: Points) -> None:
        along = np.abs(np.diff(returns, prepend=returns[:1])).cumsum() // SPACING
        _, starts, counts = np.unique(along, return_index=True, return_counts=True)
        points = np.add.reduceat(returns, starts) / counts if len(returns) else returns
        self.points: Points = np.asarray(points[np.argsort(np.angle(points))])
        points = self.points
        self.bearings = np.angle(points)
        back, ahead = points - np.roll(points, 2), np.roll(points, -2) - points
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
    for tolerance in TOLERANCES:
        turned = after.points * cmath.rect(1, turn)
        moved = turned + shift
        near = np.searchsorted(before.bearings, np.angle(moved))[:, None] + NEIGHBOURS
        near %= len(before.points)
        nearest = np.abs(before.points[near] - moved[:, None]).argmin(axis=1)
        partners = near[np.arange(len(near)), nearest]
        normals, offsets = before.normals[partners], before.points[partners] - moved
        errors = (offsets * normals.conj()).real
        weights = np.abs(normals) * (np.abs(offsets) < 0.4) / (1 + (errors / tolerance) ** 2)
        rows = np.array([normals.real, normals.imag, (1j * turned * normals.conj()).real])
        information = rows * weights @ rows.T
        step = np.linalg.solve(information + 0.01 * np.eye(3), rows * weights @ errors)
        shift, turn = shift + complex(*step[:2]), turn + float(step[2])
    if weights.sum() <= LEAST_FIT * max(np.abs(after.normals).sum(), LEAST_POINTS):
        return None
    grips, directions = np.linalg.eigh(information[:2, :2])
    if grips[0] <= LEAST_GRIP * weights.sum():
        if guess is None:
            return None
        loose = complex(*directions[:, 0])
        shift -= loose * ((shift - complex(guess.x, guess.y)) / loose).real
    return Pose(shift.real, shift.imag, turn)


def _turn(before: Outline, after: Outline) -> float:
    """The one at which the two scans' ranges agree best."""
    step = math.tau / BEARINGS
    bearings = np.arange(BEARINGS) * step
    ranges = np.interp(bearings, before.bearings, np.abs(before.points), period=math.tau)
    turns = np.arange(-round(MOST_TURN / step), round(MOST_TURN / step) + 1)
    bins = (np.rint(after.bearings / step).astype(int) + turns[:, None]) % BEARINGS
    misses = np.minimum(np.abs(ranges[bins] - np.abs(after.points)), 0.3)
    return float(turns[misses.sum(axis=1).argmin()] * step)
