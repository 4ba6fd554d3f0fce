"""Groups one judgment's obstacles into things, and keeps where it saw nothing."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...vocabulary import Finding
from .geometry import NO_POINTS, Floats, Mask, Points, joined
from .projection import Observation

BINS = 180
SAME_SURFACE, SAME_SURFACE_SHARE = 0.12, 0.05  # m between neighbours, and more for each m of range
STRIDE = 0.45  # m between the legs of one person
LARGEST = 1.0  # m; what is larger has no middle to follow, as it is seldom seen whole
LEAST_FRONT = 0.5  # m across; shorter stretches of a dark or shiny wall come and go
SURELY_FREE = 0.07  # m before a return


class Outline(NamedTuple):
    """What one judgment saw, in the fixed frame."""

    captured: float
    origin: complex
    free: Floats  # m that were free in each direction, and in both of its neighbours
    things: list[Points]  # small ones, and those parts of large ones that stand where nothing did
    structure: Points  # all that is large

    def saw_free(self, points: Points) -> Mask:
        local = points - self.origin
        bins = (np.angle(local) * (BINS / math.tau) % BINS).astype(np.intp) % BINS
        return np.asarray(np.abs(local) < self.free[bins] - SURELY_FREE)


def outline_of(seen: Observation, past: Sequence[Outline]) -> Outline:
    origin = seen.pose.to_fixed(complex(seen.judgment.x, seen.judgment.y))
    free, returns = [math.inf] * BINS, []
    for finding, bearing, width, distance, confidence, _ in seen.sectors:
        angle = (seen.pose.yaw + bearing) % math.tau
        first = math.floor((angle - width * 0.49) * (BINS / math.tau))
        last = math.floor((angle + width * 0.49) * (BINS / math.tau))
        for each in range(first, last + 1):
            if distance < free[each % BINS]:
                free[each % BINS] = distance
        if finding is Finding.OBSTACLE and confidence >= seen.sure:
            returns.append((angle, distance))
    ring = np.array([free[-1], *free, free[0]])
    ring[ring == math.inf] = 0.0
    known = np.minimum(ring[1:-1], np.minimum(ring[:-2], ring[2:]))
    runs = _runs([cmath.rect(distance, angle) for angle, distance in sorted(returns)])
    large = [run for run in runs if abs(run[0] - run[-1]) > LARGEST or len(run) > BINS / 2]
    things = _paired([run for run in runs if not any(run is each for each in large)])
    structure = joined([np.array(run) for run in large]) + origin if large else NO_POINTS
    if large and past:
        entered = structure[past[0].saw_free(structure) | past[-1].saw_free(structure)] - origin
        things += [run for run in _runs(entered.tolist()) if abs(run[0] - run[-1]) > LEAST_FRONT]
    return Outline(
        seen.judgment.captured, origin, known, [np.array(t) + origin for t in things], structure
    )


def _runs(points: list[complex]) -> list[list[complex]]:
    def adjoin(one: complex, other: complex) -> bool:
        return abs(one - other) < SAME_SURFACE + SAME_SURFACE_SHARE * abs(one)

    runs: list[list[complex]] = []
    for point in points:
        if runs and adjoin(point, runs[-1][-1]):
            runs[-1].append(point)
        else:
            runs.append([point])
    if len(runs) > 1 and adjoin(runs[0][0], runs[-1][-1]):
        runs[0] = runs.pop() + runs[0]
    return runs


def _paired(runs: list[list[complex]]) -> list[list[complex]]:
    """Two legs move by fits and starts, and their middle moves evenly."""
    things: list[list[complex]] = []
    for run in runs:
        middle = run[len(run) // 2]
        near = (each for each in things if abs(each[len(each) // 2] - middle) < STRIDE)
        if thing := next(near, None):
            thing += run
        else:
            things.append(list(run))
    return things
