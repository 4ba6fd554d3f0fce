"""Fits the plane of the nearest floor, so that a mount that is a little off changes nothing."""

from __future__ import annotations

from collections import deque
from statistics import median

import numpy as np

from .grid import RING, Array, Grid

MOST_TILT, MOST_OFFSET = 0.12, 0.03  # rad and m by which the floor may differ from the mount's
STRIP = 0.6  # m of the nearest floor that are fitted
ONE_ROW = 0.15  # m
FLAT = 0.015  # m of deviation within a cell
EXACT = 0.004  # m within which a cell surely lies on a plane
LEAST_CELLS, MOST_CELLS = 6, 200
# A strip far from the sensor says little about the height under it, so that is held to the mount's.
PRIOR, WEAK_PRIOR = np.diag([1e-4, 1e-4, 0.005]), np.diag([1e-4, 1e-4, 1e-4])


class FloorPlane:
    def __init__(self) -> None:
        self._plane = np.zeros(3)  # the rise along x and along y, and the height under the sensor
        self._offsets: deque[float] = deque(maxlen=50)
        self._noise = 0.0  # m of height for each m of range

    def level(self, grid: Grid) -> None:
        """Makes the grid's heights count from the floor. If none is seen, the last fit stays."""
        is_candidate = np.abs(grid.heights) < MOST_OFFSET + MOST_TILT * grid.ranges
        count, mean, deviation = grid.statistics(is_candidate)
        is_flat = (count > 0) & (deviation < FLAT) & (grid.total(grid.cells[~is_candidate]) == 0)
        rings, rows = np.nonzero(is_flat.T)  # the nearest first
        bearings = grid.bearings[grid.has_points]
        cosines, sines = np.cos(bearings), np.sin(bearings)
        if len(rings) >= LEAST_CELLS:
            within = np.searchsorted(rings, rings[len(rings) // 50] + STRIP / RING)
            rows, rings = (each[: within : within // MOST_CELLS | 1] for each in (rows, rings))
            radii = grid.radii[rings]
            places = np.array([radii * cosines[rows], radii * sines[rows], np.ones(len(rows))])
            if (plane := _fit(places.T, mean[rows, rings], self._plane)) is not None:
                self._offsets.append(plane[2])
            # A mount keeps its height, so a fit that changes it runs partly over something else.
            if plane is not None and abs(plane[2] - median(self._offsets)) < FLAT:
                self._plane = plane
                self._noise = float(np.sort(deviation[rows, rings] / radii)[len(rows) // 2])
        rise = self._plane[0] * cosines + self._plane[1] * sines
        grid.heights -= rise[grid.rows] * grid.ranges + self._plane[2]

    def noise_at(self, ranges: Array) -> Array:
        """One standard deviation of a floor point's height."""
        return self._noise * ranges


def _fit(places: Array, heights: Array, last: Array) -> Array | None:
    """None for a plane that does not pass under the robot, or that leaves the floor that it had."""
    apart = np.abs(places @ last - heights)
    if np.count_nonzero(apart < EXACT) >= max(LEAST_CELLS, len(apart) / 4):
        # The floor is where it was. Else the fit would climb, frame by frame, onto a low thing.
        places, heights, apart = (each[apart < FLAT] for each in (places, heights, apart))
    chosen, wanted = places, heights
    for _ in range(4):
        if len(chosen) < LEAST_CELLS:
            return None
        plane = np.linalg.solve(chosen.T @ chosen + PRIOR * len(chosen), chosen.T @ wanted)
        errors = np.abs(places @ plane - heights)
        usual = np.sort(errors)[len(errors) // 2]
        kept = errors < max(2 * usual, EXACT)
        if kept.all():
            break
        chosen, wanted = places[kept], heights[kept]
    is_left = (apart < EXACT) & (np.abs(places @ plane - heights) > FLAT)
    # One row of points cannot tell a mount that is tilted from a floor that lies lower.
    may_be_step = np.ptp(chosen[:, 0]) < ONE_ROW and (chosen @ (last - plane)).mean() > MOST_OFFSET
    if usual > FLAT / 2 or is_left.sum() >= LEAST_CELLS or may_be_step:
        return None
    # The prior would turn a floor that lies lower into one that is tilted, and so hide the step.
    offset = np.linalg.solve(chosen.T @ chosen + WEAK_PRIOR * len(chosen), chosen.T @ wanted)[2]
    return plane if np.hypot(*plane[:2]) <= MOST_TILT and abs(offset) <= MOST_OFFSET else None
