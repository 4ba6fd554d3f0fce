"""Groups one judgment's obstacles into things, and keeps where it saw nothing."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...vocabulary import Finding, scan_matching
from .geometry import FixedPose, Floats, Mask, Points, joined
from .projection import NO_BLIND_ZONE, Observation

BINS = 180
SAME_SURFACE, SAME_SURFACE_SHARE = 0.12, 0.05  # m between neighbours, and more for each m of range
STRIDE = 0.45  # m between the legs of one person
LARGEST = 1.0  # m; what is larger has no middle to follow, as it is seldom seen whole
LEAST_FRONT = 0.5  # m across; shorter stretches of a dark or shiny wall come and go
SURELY_FREE = 0.07  # m before a return
MOSTLY = 0.5  # of its points
WIDEST_GAP = 1.5  # m of a thing that may be hidden
NEARLY_ALL = 0.95  # of the directions


@dataclass
class Outline:
    """What one judgment saw. The points are in the sensor's frame, so that `pose` can be mended."""

    captured: float
    pose: FixedPose  # of the sensor
    free: Floats  # m that were free in each direction, and in both of its neighbours
    runs: list[Points]  # of returns that adjoin, by bearing
    is_matched: bool = False  # with the one before it

    @property
    def points(self) -> Points:
        return joined(self.runs)

    @cached_property
    def prepared(self) -> scan_matching.Outline:
        """Once, though it is matched with the one before it and with the next."""
        return scan_matching.Outline(self.points)

    def saw_free(self, fixed: Points) -> Mask:
        local = self.pose.to_robot(fixed)
        bins = (np.angle(local) * (BINS / math.tau) % BINS).astype(np.intp) % BINS
        return np.asarray(np.abs(local) < self.free[bins] - SURELY_FREE)

    def things(self, past: Sequence[Outline], expected: Sequence[complex]) -> list[Points]:
        """Small ones, and those parts of large ones that stand where nothing did. Such a part may
        be narrow where something is `expected`, like a walker who passes a corner."""
        things = _paired([run for run in self.runs if not _is_large(run)])
        if not (past and self.runs):
            return things
        points = self.points
        fixed = self.pose.to_fixed(points)
        # One that was masked in part says nothing of what is found there now.
        least = np.count_nonzero(self.free) * NEARLY_ALL
        first = next((e for e in past if np.count_nonzero(e.free) >= least), past[0])
        is_new = first.saw_free(fixed) | past[-1].saw_free(fixed)
        if not is_new.any():
            return things
        ends = np.cumsum([len(run) for run in self.runs])
        for run, new in zip(self.runs, np.split(is_new, ends[:-1]), strict=True):
            if not _is_large(run):
                continue
            # A part's middle would slide along the whole, as more and more of it counts as new.
            parts = [run] if new.mean() > MOSTLY else _runs(run[new].tolist())
            things += [
                part
                for part in parts
                if abs(part[0] - part[-1]) > LEAST_FRONT
                or (len(part) > 1 and any(abs(part.mean() - at) < STRIDE / 2 for at in expected))
            ]
        pairs = pairwise(_runs(sorted(points[is_new].tolist(), key=cmath.phase)))
        return things + [joined(pair) for pair in pairs if self._hides_middle(*pair)]

    def _hides_middle(self, right: Points, left: Points) -> bool:
        """Whether they stand abreast, with only a mask or something nearer between them."""
        apart, deeper = abs(left[0] - right[-1]), abs(abs(left[0]) - abs(right[-1]))
        if not 2 * deeper < apart < WIDEST_GAP:
            return False
        between = self.pose.to_fixed(np.linspace(right[-1], left[0], 9))
        return not self.saw_free(between).any()


def outline_of(seen: Observation) -> Outline:
    free, returns = [math.inf] * BINS, []
    for finding, bearing, width, distance, confidence, _ in seen.sectors:
        angle = bearing % math.tau
        first = math.floor((angle - width * 0.49) * (BINS / math.tau))
        last = math.floor((angle + width * 0.49) * (BINS / math.tau))
        for each in range(first, last + 1):
            if distance < free[each % BINS]:
                free[each % BINS] = distance
        if finding is Finding.OBSTACLE and confidence >= seen.sure and distance > NO_BLIND_ZONE:
            returns.append((angle, distance))
    ring = np.array([free[-1], *free, free[0]])
    ring[ring == math.inf] = 0.0
    known = np.minimum(ring[1:-1], np.minimum(ring[:-2], ring[2:]))
    runs = _runs([cmath.rect(distance, angle) for angle, distance in sorted(returns)])
    origin = seen.pose.to_fixed(complex(seen.judgment.x, seen.judgment.y))
    return Outline(seen.judgment.captured, FixedPose(origin, seen.pose.yaw), known, runs)


def _is_large(run: Points) -> bool:
    return bool(abs(run[0] - run[-1]) > LARGEST or len(run) > BINS / 2)


def _runs(points: list[complex]) -> list[Points]:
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
    return [np.array(run) for run in runs]


def _paired(runs: list[Points]) -> list[Points]:
    """Two legs move by fits and starts, and their middle moves evenly."""
    things: list[tuple[complex, list[Points]]] = []
    for run in runs:
        middle = complex(run[len(run) // 2])
        if parts := next((parts for at, parts in things if abs(at - middle) < STRIDE), None):
            parts.append(run)
        else:
            things.append((middle, [run]))
    return [joined(parts) for _, parts in things]
