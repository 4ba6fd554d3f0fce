"""Sorts points into a polar grid, with a row for each sector and a column for each ring."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
RING = 0.04  # m
FAR_BELOW = 0.02  # m under the floor for each m of range


class Grid:
    """`points` has rows of x, y and z, from the floor at `height` under the sensor.

    To save time it has rows only for the sectors that hold points.
    """

    def __init__(self, points: Array, sectors: int, sight: float, height: float) -> None:
        x, y, z = points
        rings = math.ceil(sight / RING)
        ranges, limit = np.sqrt(x * x + y * y), (rings - 0.5) * RING
        with np.errstate(all="ignore"):
            sector = (np.arctan2(y, x) * (sectors / math.tau) + sectors / 2).astype(np.int16)
            is_valid = ranges + np.abs(z) < np.inf
            # Stairs may show only far beyond their edge, so such points come back along their rays.
            z = height + (z - height) * np.minimum(limit / ranges, 1)
        sector = sector.clip(0, sectors - 1)
        self.has_points = np.bincount(sector[is_valid], minlength=sectors) > 0  # at any distance
        kept = np.flatnonzero(is_valid & ((ranges <= limit) | (z < -FAR_BELOW * limit)))
        self.ranges, self.heights = np.minimum(ranges[kept], limit), z[kept].astype(np.float64)
        self.rows = (np.cumsum(self.has_points) - 1)[sector[kept].astype(np.intp)]
        self.rings = (self.ranges * (1 / RING)).astype(np.intp)
        self.cells = self.rows * rings + self.rings
        self.shape, self.height = (int(self.has_points.sum()), rings), height
        self.radii = (np.arange(rings) + 0.5) * RING
        self.bearings = (np.arange(sectors) + 0.5) * (math.tau / sectors) - math.pi

    def total(self, cells: Array, weights: Array | None = None) -> Array:
        """For each cell, how often it is among these, or the sum of their weights."""
        return np.bincount(cells, weights, self.shape[0] * self.shape[1]).reshape(self.shape)

    def at_points(self, by_cell: Array) -> Array:
        return np.asarray(by_cell.ravel()[self.cells])

    def by_sector(self, by_row: Array, otherwise: float) -> Array:
        spread = np.full(len(self.bearings), otherwise, by_row.dtype)
        spread[self.has_points] = by_row
        return spread

    def statistics(self, chosen: Array) -> tuple[Array, Array, Array]:
        """Of the chosen points in each cell: their number, mean height and its deviation."""
        cells, heights = self.cells[chosen], self.heights[chosen]
        count = self.total(cells)
        share = 1 / np.maximum(count, 1)
        mean = self.total(cells, heights) * share
        variance = self.total(cells, heights * heights) * share - mean * mean
        return count, mean, np.sqrt(np.maximum(variance, 0.0))


def first_in_rows(mask: Array) -> Array:
    """The column of each row's first true cell, or the number of columns if it has none."""
    return np.asarray(np.where(mask.any(axis=1), mask.argmax(axis=1), mask.shape[1]))
