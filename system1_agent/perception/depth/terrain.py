"""Tells floor, obstacles and drops apart, along each sector of a levelled grid.

From any piece of floor, the floor further out may rise or fall by `max_slope`. What lies more than
`max_step` above that is an obstacle, unless the robot fits under it. What lies more than
`drop_depth` below it is a drop.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...settings.robot import RobotSettings
from .grid import RING, Array, Grid, first_in_rows

FINE, COARSE = 120, 48  # sectors in a full turn
USUAL_HEIGHT, HEADROOM = 1.0, 0.02  # m
LEAST_NOISE = 0.005  # m of height
LAYER = 0.04  # m of height within which points support each other
HOLE = 0.15  # m of missing floor that are bridged, besides the gaps between samples
TRENCH = 0.06  # m that are bridged where rays pass through the floor
# A step of just `drop_depth` must be found in spite of the noise. So this share of it counts, below
# the robot's own floor and within so many times the sensor's height.
SURELY, CLOSE = 0.75, 4.5
UNEVEN = 0.01  # m up to which a floor is level with the robot's own
SINKING = 0.012  # m by which a ramp may lower the nearest floor from one frame to the next
STRETCH = 0.4  # m of floor whose slope is measured


class Sampling(NamedTuple):
    """How densely a sensor samples the scene."""

    sectors: int  # in a full turn
    support: Array | int  # points that must agree, for each ring
    gaps: Array  # m between two samples of the floor, for each ring


class Terrain(NamedTuple):
    """Metres from the sensor, for each sector. They are infinite where there is no such thing."""

    floor_begins: Array
    floor_ends: Array  # at its first gap
    obstacle: Array
    underside: Array  # m above the floor, of the obstacle's nearest part
    falls: Array  # true where points lie below the floor's end, or below the robot's own floor
    void_begins: Array  # where rays first pass through the robot's own floor, if none is seen
    floor_resumes: Array  # behind its first gap, for at least `HOLE`


def survey(
    grid: Grid,
    noise: Array,
    sampling: Sampling,
    robot: RobotSettings,
    drop_depth: float,
    level: Array,
) -> Terrain:
    """`noise` is that of the floor's height in each ring.

    `level` is the height of each sector's nearest floor in the last frames, and is updated.
    """
    radii, rings = grid.radii, grid.shape[1]
    rise, tolerance = math.tan(robot.max_slope) * radii, LEAST_NOISE + 3 * noise
    step, fall = (
        robot.max_step + tolerance,
        np.maximum(drop_depth, robot.max_step + tolerance),
    )
    ground, is_level = _ground(grid, rise + step, tolerance, sampling)
    # The robot's own floor, at height zero under the sensor, bounds every sector.
    lowest = np.fmax(np.fmax.accumulate(np.minimum(ground, rise) + rise, axis=1), 0.0) - rise
    ground[ground < lowest - fall] = np.nan
    highest = np.fmin(np.fmin.accumulate(ground - rise, axis=1), 0.0) + rise
    behind = np.where(is_level, ground + rise, np.nan)[:, ::-1]
    highest = np.fmin(highest, np.fmin.accumulate(behind, axis=1)[:, ::-1] - rise)
    is_floor = ground <= highest + step

    columns = np.arange(rings)
    last_floor = np.maximum.accumulate(np.where(is_floor, columns, -1), axis=1)
    underfoot = np.where(last_floor < 0, 0.0, np.take_along_axis(ground, last_floor, axis=1))
    top = underfoot + (robot.height or USUAL_HEIGHT) + HEADROOM
    obstacle, underside = _nearest_between(grid, highest + step, top, sampling)
    before = np.pad(underfoot[:, :-1], ((0, 0), (1, 0)))  # the floor just short of each cell
    least = np.maximum(SURELY * drop_depth, step)
    below = np.minimum(before, UNEVEN) - np.where(radii < CLOSE * grid.height, least, fall + UNEVEN)
    through = _rays_through(grid, before, np.maximum(before - fall, below)) * (
        radii < obstacle[:, None]
    )
    # Seen from high above, a step hides too little floor to leave a gap.
    apart = (columns - np.pad(last_floor[:, :-1], ((0, 0), (1, 0)), constant_values=-1)) * RING
    is_step = is_floor & (ground < np.minimum(below, before - math.tan(robot.max_slope) * apart))
    is_step &= _broad(is_step.any(axis=1))[:, None]
    end, falls = _first_gap(is_floor, last_floor, through, is_step, sampling)
    # Floor that goes on lower than it ended has a step in the gap, even if a ramp would fit there.
    resumes = np.minimum(first_in_rows(is_floor & (columns > end[:, None])), rings - 1)
    rows = np.arange(len(end))
    goes_on = last_floor[rows, np.minimum(resumes + round(HOLE / RING), rings - 1)]
    is_lower = underfoot[rows, resumes] < underfoot[rows, end] - fall[resumes]
    falls |= is_lower & (end >= 0) & (obstacle > radii[resumes])
    begins = np.where(end < 0, np.inf, first_in_rows(is_floor) * RING)
    first = np.minimum(first_in_rows(is_floor), rings - 1)
    height = np.where(end < 0, 0.0, underfoot[rows, first])
    # A surface that lies higher or lower from its first sight on was reached by a ramp only if it
    # still slopes toward the robot's floor, or has got there bit by bit as the robot came nearer.
    change, is_nearest = height - level[grid.has_points], begins < obstacle
    is_top = (height > robot.max_step) & (falls | (change > step[first]))
    is_sunk = (height < np.minimum(level[grid.has_points], 0.0) - SINKING) & is_nearest
    if is_top.any() or is_sunk.any():
        at_sensor = _height_at_sensor(ground, is_floor, radii, radii[first])
        is_top &= at_sensor > np.where(falls, robot.max_step, step[first])
        is_sunk &= at_sensor < -least[first]
        obstacle, falls = np.minimum(obstacle, np.where(is_top, begins, np.inf)), falls & ~is_top
    # Rays that pass through the robot's own floor, before level floor begins, show a trench.
    pierced = through * (radii < begins[:, None] - TRENCH)
    is_cut = (pierced >= sampling.support).any(axis=1) & (end >= 0) & (height > -UNEVEN)
    # Also where too few sectors agree so far, or a view that swings over an edge would learn it.
    is_reached = (end >= 0) & is_nearest & ~(is_top | is_sunk | is_cut)
    is_sunk = (is_sunk | is_cut) & _broad(is_sunk | is_cut | falls)
    has_floor = (end >= 0) & ~is_sunk
    level[np.flatnonzero(grid.has_points)[is_reached]] = height[is_reached]
    falls = is_sunk | (falls & (np.roll(falls, 1) | np.roll(falls, -1)))  # one may be a stray point
    in_sight = np.where(
        falls & ~has_floor, np.minimum(first_in_rows(through > 0) * RING, begins), np.inf
    )
    distances = (
        np.where(has_floor, begins, np.inf),
        np.where(has_floor, radii[end], np.inf),
        obstacle,
        in_sight,
        np.where(has_floor & (goes_on >= resumes + HOLE / RING / 2), radii[resumes], np.inf),
    )
    begins, ends, obstacle, in_sight, again = (grid.by_sector(each, np.inf) for each in distances)
    underside, falls = grid.by_sector(underside, 0.0), grid.by_sector(falls, False)
    return Terrain(begins, ends, obstacle, underside, falls, in_sight, again)


def _broad(found: Array) -> Array:
    """What three sectors in a row find. Depth is often wrong in one or two."""
    middles = found & np.roll(found, 1) & np.roll(found, -1)
    return np.asarray(middles | np.roll(middles, 1) | np.roll(middles, -1))


def _height_at_sensor(ground: Array, is_floor: Array, radii: Array, begins: Array) -> Array:
    """Of the line through each sector's nearest floor. It is level if that floor is short."""
    chosen = is_floor & (radii < begins[:, None] + STRETCH)
    weights = chosen / np.maximum(chosen.sum(axis=1, keepdims=True), 1)
    heights, middle = np.where(chosen, ground, 0.0) * weights, weights @ radii
    offsets = radii - middle[:, None]
    slope = (heights * offsets).sum(axis=1) / ((weights * offsets**2).sum(axis=1) + 2e-4)
    return np.asarray(heights.sum(axis=1) - slope * middle)


def _rays_through(grid: Grid, floor: Array, below: Array) -> Array:
    """For each cell, how many rays passed through its floor, to a point far enough below it."""
    low = np.flatnonzero(grid.heights < grid.at_points(below))
    cells, rings = grid.cells[low], grid.shape[1]
    above = np.maximum(grid.height - floor.ravel()[cells], 1e-3)
    crossing = grid.ranges[low] * above / np.maximum(grid.height - grid.heights[low], above)
    crossed = cells - cells % rings + (crossing / RING).astype(np.intp)
    return grid.total(crossed)


def _first_gap(
    is_floor: Array, last_floor: Array, through: Array, is_step: Array, sampling: Sampling
) -> tuple[Array, Array]:
    """The last ring before a gap that is no mere hole in the data, and whether the floor falls."""
    sectors, rings = is_floor.shape
    rows, columns = np.arange(sectors), np.arange(rings)
    next_floor = np.minimum.accumulate(np.where(is_floor, columns, rings - 1)[:, ::-1], axis=1)
    so_far = np.cumsum(through * ~is_floor, axis=1)
    earlier = np.where(last_floor < 0, 0, so_far[rows[:, None], last_floor])
    falls = so_far[rows[:, None], next_floor[:, ::-1]] - earlier >= sampling.support
    missing = (columns - last_floor) * RING * (last_floor >= 0)
    is_gap = missing > np.where(falls, TRENCH, HOLE + sampling.gaps[last_floor])
    at_edge = np.roll(is_step, -1, axis=1) & (last_floor >= 0)
    gap = np.minimum(first_in_rows(is_gap | at_edge), rings - 1)
    return last_floor[rows, gap], (falls | at_edge)[rows, gap]


def _ground(grid: Grid, band: Array, tolerance: Array, sampling: Sampling) -> tuple[Array, Array]:
    """Each cell's level surface that may be floor, or NaN; and where that is the fitted plane."""
    sizes, least = np.abs(grid.heights), np.minimum(sampling.support, 2)
    # Points on the plane go first, since a shiny floor also gives reflections from below it.
    on_plane = sizes < tolerance[grid.rings]
    is_level = grid.total(grid.cells[on_plane]) >= least
    chosen = on_plane | (~grid.at_points(is_level) & (sizes < band[grid.rings]))
    count, mean, deviation = grid.statistics(chosen)
    return np.where((count >= least) & (deviation < 2 * tolerance), mean, np.nan), is_level


def _nearest_between(
    grid: Grid, bottom: Array, top: Array, sampling: Sampling
) -> tuple[Array, Array]:
    """For each sector, the distance and least height of the nearest points between that agree."""
    above = grid.heights - grid.at_points(bottom)
    chosen = np.flatnonzero((above > 0) & (grid.heights < grid.at_points(top)))
    cells = grid.cells[chosen]
    # Layers repeat, which keeps the table small and changes little.
    voxels = cells * 8 + ((above[chosen] * (1 / LAYER)).astype(np.intp) & 7)
    support = np.broadcast_to(sampling.support, grid.shape[1])[grid.rings[chosen]]
    agree = np.bincount(voxels)[voxels] >= support
    chosen, cells = chosen[agree], cells[agree]
    count, ranges = grid.total(cells), grid.total(cells, grid.ranges[chosen])
    # An upright face straddles cells, so those round the nearest one count too.
    first, rows, lowest = first_in_rows(count > 0), grid.rows[chosen], np.full(len(count), np.inf)
    for row in ((rows + side) % len(count) for side in (-1, 0, 1)):
        is_part = np.abs(grid.rings[chosen] - first[row]) <= 1
        np.minimum.at(lowest, row[is_part], grid.heights[chosen[is_part]])
    return np.where(count > 0, ranges / np.maximum(count, 1), np.inf).min(axis=1), lowest
