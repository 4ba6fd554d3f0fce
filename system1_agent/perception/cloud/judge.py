"""Judges point clouds. Where such a sensor looks is learnt from its points."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...vocabulary import CloudReading, InputError, Judgment, Sense
from ...vocabulary.rotations import FROM_OPTICAL, angles_of, rotation
from ..depth.grid import RING, Array
from ..depth.points_judge import Coverage, PointsJudge
from ..depth.settings import CloudSettings
from ..depth.terrain import COARSE, FINE, Sampling

MOST_POINTS = 30_000  # that are judged; a larger cloud is thinned
FARTHEST = 300.0  # m
OFF_AXIS = 0.25  # the cosine of the widest angle at which a camera sees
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
        self._for_optical = 0  # clouds that lay round the z axis, less the others

    def judge(self, reading: CloudReading, captured: float) -> Judgment | None:
        assert self.mount
        if isinstance(reading.points, InputError):
            raise reading.points
        if not self.is_due(captured):
            return None
        given = np.asarray(reading.points).reshape(-1, 3)
        # An odd step, so that no ring of a lidar or column of an image is always left out.
        points = given[:: math.ceil(len(given) / MOST_POINTS) | 1].T.astype(np.float32)
        sampling = self._sampling(points.shape[1])
        with np.errstate(invalid="ignore", over="ignore"):
            ranges = np.sqrt((points * points).sum(axis=0))
            # Many drivers put missing points at the origin, and some at another single place.
            is_usable = (ranges > max(self.settings.mask_radius, 0.02)) & (ranges < FARTHEST)
            is_usable[1:] &= (points[:, 1:] != points[:, :-1]).any(axis=0)
        points, ranges = points.compress(is_usable, axis=1), ranges[is_usable]
        self.check_shows_something(len(ranges), self._most)
        grid, terrain = self.survey(self.levelled(self._forward(points, ranges, reading)), sampling)
        if len(self._coverage.begins) != sampling.sectors:
            self._coverage = _nothing_seen(sampling.sectors)
        view, has_floor = self._coverage, terrain.floor_begins < np.inf
        # What it sees while it is carried says little of where the floor would begin.
        guess = np.where(view.ends > 0, np.inf, terrain.void_begins)
        view.begins = np.minimum.reduce([view.begins, terrain.floor_begins, guess])
        view.ends = np.maximum(view.ends, np.where(has_floor, terrain.floor_ends, 0.0))
        rises = (grid.heights - self.mount.z) / np.maximum(grid.ranges, RING)
        view.steepest = max(view.steepest, float(rises.max(initial=0.0)))
        return self.summed_up(captured, grid, terrain, view)

    def _forward(self, points: Array, ranges: Array, reading: CloudReading) -> Array:
        """With x forward. The points tell which axis looks ahead, whatever the frame is called."""
        assert self.mount
        in_cone = np.mean(points[2] > OFF_AXIS * ranges)
        self._for_optical += 1 if in_cone > (0.5 if reading.is_optical else 0.98) else -1
        if not self._for_optical:  # then what it has learnt may be of the wrong axis
            self._coverage = _nothing_seen(FINE)
        if self._for_optical <= 0:
            return points
        if -3 < self.mount.roll < -math.pi / 4 and not reading.is_optical:
            # The mount is that of the optical frame itself.
            turn = rotation(self.mount.roll, self.mount.pitch, self.mount.yaw) @ FROM_OPTICAL
            roll, pitch, yaw = angles_of(turn)
            self.mount = replace(self.mount, roll=roll, pitch=pitch, yaw=yaw)
        return np.asarray(FROM_OPTICAL.T.astype(np.float32) @ points)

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
