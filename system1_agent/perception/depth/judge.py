"""Judges a depth camera's images."""

from __future__ import annotations

import math

import numpy as np

from ...vocabulary import ImageReading, InputError, Judgment
from ..lens import Lens
from .grid import Array, Grid, first_in_rows
from .images import rays, sampled_depths
from .points_judge import Coverage, PointsJudge
from .settings import DepthSettings
from .terrain import COARSE, FINE, Sampling

LEAST_COLUMNS = 2.5  # of samples in a sector; fewer leave gaps in plain floor
LONGEST_LEAST_RANGE, RANGE_STEP = 0.7, 0.05  # m
NO_STRAYS = 0.005  # the share of the pixels


class DepthJudge(PointsJudge[DepthSettings, ImageReading]):
    _prepared: tuple[object, Sampling, Coverage] | None = None

    def forget(self) -> None:
        super().forget()
        self._least_range = LONGEST_LEAST_RANGE

    def judge(self, reading: ImageReading, captured: float) -> Judgment | None:
        if not self.is_due(captured):
            return None
        depths, (width, height, step) = sampled_depths(reading)
        self.check_shows_something(int(np.isfinite(depths).sum()), depths.size)
        lens = self.lens or Lens.of_angle(self.settings.field_of_view, width, height)
        directions = rays(lens, width, height, step)
        self._narrow_blind_zone(depths)
        key = lens, width, height, self.mount, self._least_range
        if self._prepared is None or self._prepared[0] != key:
            angle = max(step, 1) / (lens.focal_y * height)
            is_fine = step and LEAST_COLUMNS * angle < math.tau / FINE
            sampling = Sampling(FINE if is_fine else COARSE, 2 if step else 1, self.gaps(angle))
            self._prepared = key, sampling, self._coverage(directions, sampling)
        _, sampling, coverage = self._prepared
        grid, terrain = self.survey(self.levelled(directions * depths.ravel()), sampling)
        return self.summed_up(captured, grid, terrain, coverage)

    def _narrow_blind_zone(self, depths: Array) -> None:
        """Its least range is taken to be the least at which it has ever measured anything."""
        nearer = depths[depths < self._least_range - RANGE_STEP]
        if len(nearer) > (enough := int(NO_STRAYS * depths.size)):
            nearest = float(np.partition(nearer, enough)[enough])
            self._least_range = RANGE_STEP * math.floor(nearest / RANGE_STEP)

    def _coverage(self, directions: Array, sampling: Sampling) -> Coverage:
        """From what an endless floor would look like."""
        assert self.mount
        x, y, z = self.levelled(directions)
        z, sight = z - self.mount.z, self.settings.sight
        reach = np.where(z < 0, self.mount.z / np.maximum(-z, 1e-6), np.nan)
        reach[reach < self._least_range] = np.nan
        grid = Grid(np.array([x * reach, y * reach, z * 0]), sampling.sectors, sight, self.mount.z)
        hit, radii = grid.total(grid.cells) >= sampling.support, np.append(grid.radii, np.inf)
        if not hit.any():
            raise InputError(f"its mount shows no floor within {sight:g} m; check its pitch")
        begins = grid.by_sector(radii[first_in_rows(hit)], np.inf)
        ends = grid.by_sector((hit * grid.radii).max(axis=1), 0.0)
        return Coverage(begins, ends, float((z / np.hypot(x, y)).max()))
