"""Judges point clouds. Where such a sensor looks is learnt from its points."""

from __future__ import annotations

import math

import numpy as np

from ...vocabulary import CloudReading, InputError, Judgment, Sense
from ..depth.grid import RING
from ..depth.points_judge import Coverage, PointsJudge
from ..depth.terrain import COARSE, FINE, Sampling
from .settings import CloudSettings

MOST_POINTS = 30_000  # that are judged; a larger cloud is thinned
SPARSE, DENSE = 1000, 16_000  # points
SPARSE_ANGLE, DENSE_ANGLE = 0.13, 0.04  # rad between the rows of an 8x8 chip, and of a 3D lidar
# Stray points crowd near the sensor, where a real thing gets more points too.
SUPPORT_AT_1_M, LEAST_SUPPORT, MOST_SUPPORT = 4, 3, 6


class CloudJudge(PointsJudge[CloudSettings, CloudReading]):
    @property
    def sense(self) -> Sense:
        """One that has never seen the floor is no more than a lidar."""
        return Sense.DEPTH if (self._coverage.begins < np.inf).any() else Sense.RANGE

    def forget(self) -> None:
        super().forget()
        self._most = 0  # points in any cloud so far, since drivers leave out those that are missing
        self._coverage = _nothing_seen(FINE)

    def judge(self, reading: CloudReading, captured: float) -> Judgment | None:
        assert self.mount
        if isinstance(reading.points, InputError):
            raise reading.points
        if not self.is_due(captured):
            return None
        given = np.asarray(reading.points).reshape(-1, 3)
        # An odd step, so that no ring of a lidar or column of an image is always left out.
        points = given[:: math.ceil(len(given) / MOST_POINTS) | 1].T.astype(np.float32)
        if reading.is_optical:
            points = np.array([points[2], -points[0], -points[1]])
        with np.errstate(invalid="ignore", over="ignore"):
            # Many drivers put missing points at the origin.
            is_own = (points * points).sum(axis=0) <= max(self.settings.mask_radius, 0.02) ** 2
            points[0, is_own] = np.nan
            points, sampling = self.levelled(points), self._sampling(points.shape[1])
            grid, terrain = self.survey(points, sampling)
        if len(self._coverage.begins) != sampling.sectors:
            self._coverage = _nothing_seen(sampling.sectors)
        view, has_floor = self._coverage, terrain.floor_begins < np.inf
        view.begins = np.minimum(view.begins, terrain.floor_begins)
        view.ends = np.maximum(view.ends, np.where(has_floor, terrain.floor_ends, 0.0))
        rises = (grid.heights - self.mount.z) / np.maximum(grid.ranges, RING)
        view.steepest = max(view.steepest, float(rises.max(initial=0.0)))
        return self.summed_up(captured, grid, terrain, view)

    def _sampling(self, count: int) -> Sampling:
        self._most = max(self._most, count)
        if self._most < SPARSE:
            return Sampling(COARSE, 1, self.gaps(SPARSE_ANGLE))
        gaps = self.gaps(DENSE_ANGLE)
        wanted = (SUPPORT_AT_1_M / (RING * np.arange(1, len(gaps) + 1))).clip(
            LEAST_SUPPORT, MOST_SUPPORT
        )
        return Sampling(FINE, np.ceil(wanted * min(self._most / DENSE, 1.0)), gaps)


def _nothing_seen(sectors: int) -> Coverage:
    return Coverage(np.full(sectors, np.inf), np.zeros(sectors), 0.0)
