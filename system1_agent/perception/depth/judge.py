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


class DepthJudge(PointsJudge[DepthSettings, ImageReading]):
    _prepared: tuple[object, Sampling, Coverage] | None = None

    def judge(self, reading: ImageReading, captured: float) -> Judgment | None:
        if not self.is_due(captured):
            return None
        depths, (width, height, step) = sampled_depths(reading)
        self.check_shows_something(int(np.isfinite(depths).sum()), depths.size)
        lens = self.lens or Lens.of_angle(self.settings.field_of_view, width, height)
        directions, key = rays(lens, width, height, step), (lens, width, height, self.mount)
        if self._prepared is None or self._prepared[0] != key:
            angle = max(step, 1) / (lens.focal_y * height)
            is_fine = step and LEAST_COLUMNS * angle < math.tau / FINE
            sampling = Sampling(FINE if is_fine else COARSE, 2 if step else 1, self.gaps(angle))
            self._prepared = key, sampling, self._coverage(directions, sampling)
        _, sampling, coverage = self._prepared
        grid, terrain = self.survey(self.levelled(directions * depths.ravel()), sampling)
        return self.summed_up(captured, grid, terrain, coverage)

    def _coverage(self, directions: Array, sampling: Sampling) -> Coverage:
        """From what an endless floor would look like."""
        assert self.mount
        x, y, z = self.levelled(directions)
        z, sight = z - self.mount.z, self.settings.sight
        reach = np.where(z < 0, self.mount.z / np.maximum(-z, 1e-6), np.nan)
        grid = Grid(np.array([x * reach, y * reach, z * 0]), sampling.sectors, sight, self.mount.z)
        hit, radii = grid.total(grid.cells) >= sampling.support, np.append(grid.radii, np.inf)
        if not hit.any():
            raise InputError(f"its mount shows no floor within {sight:g} m; check its pitch")
        begins = grid.by_sector(radii[first_in_rows(hit)], np.inf)
        ends = grid.by_sector((hit * grid.radii).max(axis=1), 0.0)
        return Coverage(begins, ends, float((z / np.hypot(x, y)).max()))
