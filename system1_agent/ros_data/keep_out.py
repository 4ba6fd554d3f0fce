"""Keep-out masks: Nav2's, those that are made of named places, and what they mean for the robot."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arbitration.world.geometry import Points
from ..deliberation.memory.places import NamedPlace
from ..vocabulary import InputError, KeepOut, Pose
from ..vocabulary.rotations import angles_of, matrix_of
from .mounts import Localisation

FORBIDDEN = 100
CELL, MOST_CELLS = 0.05, 2000  # m, and along one side
WINDOW = 3.0  # m round the robot, within which an outline is exact
SPACING = 0.05  # m between the points of an outline
MOST_POINTS, MOST_EXITS, MOST_DISCS = 250, 120, 120
BLOCK, FAR_BLOCK, FAR = 0.15, 1.2, 8.0  # m; the larger blocks serve beyond that distance
COARSENESS = (0.06, 0.12, 0.25, 0.5)  # a disc's size, as a share of its distance
UNPLACED = "the robot has not been localised since it got its zones"

Cells = NDArray[np.bool_]


@dataclass(frozen=True)
class Mask:
    forbidden: Cells  # a row for each y
    cell: float
    origin: Pose  # of the corner of the first cell

    @classmethod
    def from_message(cls, grid: Any) -> Mask:
        info, at, q = grid.info, grid.info.origin.position, grid.info.origin.orientation
        is_sane = (
            math.isfinite(at.x + at.y + q.x + q.y + q.z + q.w) and 0.005 <= info.resolution < 10
        )
        if not is_sane or len(grid.data) != info.width * info.height:
            raise InputError("its size, resolution or origin makes no sense")
        cells = np.asarray(grid.data, np.int8).reshape(info.height, info.width) >= FORBIDDEN
        yaw = angles_of(matrix_of(q.w, q.x, q.y, q.z))[2] if q.z else 0.0
        return cls(cells, info.resolution, Pose(at.x, at.y, yaw))

    @classmethod
    def of(cls, places: Collection[NamedPlace]) -> Mask:
        zones = [place for place in places if place.keep_out and not place.is_lost]
        if not zones:
            return cls(np.zeros((1, 1), bool), CELL, Pose())
        bounds = np.array([_bounds(zone) for zone in zones])
        low, high = bounds[:, 0].min(0), bounds[:, 1].max(0)
        cell = max(CELL, float((high - low).max()) / MOST_CELLS)
        cells = np.zeros(np.ceil((high - low) / cell).astype(int)[::-1] + 1, bool)
        for zone, (first, last) in zip(zones, ((bounds - low) / cell).astype(int), strict=True):
            rows, columns = np.mgrid[first[1] : last[1] + 1, first[0] : last[0] + 1]
            middles = complex(*low) + cell * (columns + 0.5 + 1j * (rows + 0.5))
            cells[rows, columns] |= zone.distances(middles) <= max(zone.keep_out, cell)
        return cls(cells, cell, Pose(*map(float, low)))

    def holds(self, points: Points) -> Cells:
        at = self._in_cells(points)
        rows, columns = np.floor(at.imag).astype(int), np.floor(at.real).astype(int)
        height, width = self.forbidden.shape
        held = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        held[held] = self.forbidden[rows[held], columns[held]]
        return np.asarray(held)

    @cached_property
    def borders(self) -> tuple[Points, Points]:
        """Points just inside the edges of its zones, and points just outside."""
        cells, inside, outside = np.pad(self.forbidden, 1), [], []
        # A robot could slip between the middles of coarse cells.
        count = math.ceil(self.cell / SPACING - 1e-6)
        along, inset = (np.arange(count) + 0.5) / count - 0.5, 0.5 / count
        for out in (1, -1, 1j, -1j):
            beside = np.roll(cells, (-int(out.imag), -int(out.real)), (0, 1))
            rows, columns = np.nonzero(cells & ~beside)
            middles = (columns - 0.5 + 1j * (rows - 0.5))[:, None]
            edges = (middles + out * (0.5 + 1j * along)).ravel()
            inside.append(edges - out * inset)
            outside.append(edges + out * inset)
        step = max(self.cell / count, SPACING / 2) / self.cell
        thinned = (
            _thinned(np.concatenate(e) - step * (0.5 + 0.5j), step) for e in (inside, outside)
        )
        near, far = (self._in_map(each + step * (0.5 + 0.5j)) for each in thinned)
        return np.sort(near), np.sort(far)

    @cached_property
    def blocks(self) -> tuple[Points, Points]:
        """The middles of squares that cover the edges: small ones, and large ones."""
        return _thinned(self.borders[0], BLOCK), _thinned(self.borders[0], FAR_BLOCK)

    def _in_cells(self, points: Points) -> Points:
        return (points - complex(self.origin.x, self.origin.y)) / self._step

    def _in_map(self, cells: Points) -> Points:
        return cells * self._step + complex(self.origin.x, self.origin.y)

    @property
    def _step(self) -> complex:
        return cmath.rect(self.cell, self.origin.yaw)


class ZoneWatch:
    """Puts the masks round the pose that a localiser gives."""

    def __init__(self, localisation: Localisation) -> None:
        self._localisation, self._is_placed = localisation, False
        self.masks: dict[str, Mask] = {}  # by where each comes from
        self.faults: dict[str, str] = {}

    def take(self, source: str, read: Callable[[], Mask]) -> None:
        try:
            mask = read()
        except InputError as error:
            self.faults[source] = f"the zones of {source} are unknown: {error}"
            return
        self.faults.pop(source, None)
        self.masks.pop(source, None)
        if mask.forbidden.any():
            self.masks[source], self._is_placed = mask, False

    def around(self, now: float) -> KeepOut:
        pose, fault = self._localisation.pose(now), "; ".join(self.faults.values())
        if not self.masks:
            return KeepOut(fault=fault)
        if pose is None:
            return KeepOut(localised=False, fault=fault or ("" if self._is_placed else UNPLACED))
        self._is_placed = True
        known = keep_out(list(self.masks.values()), pose)
        return replace(known, fault=fault, age=round(self._localisation.age(now), 3))


def keep_out(masks: Sequence[Mask], pose: Pose) -> KeepOut:
    """Every zone, and the further the coarser, since the next pose may never come."""
    at, unturn = complex(pose.x, pose.y), cmath.rect(1, -pose.yaw)
    edges = np.concatenate([_strip(mask.borders[0], at, WINDOW) for mask in masks]) - at
    small = np.concatenate([_strip(mask.blocks[0], at, FAR) for mask in masks]) - at
    large = np.concatenate([mask.blocks[1] for mask in masks]) - at
    near = _nearest(edges[np.abs(edges) < WINDOW], MOST_POINTS)
    covered = abs(near[-1]) if len(near) == MOST_POINTS else WINDOW
    small = small[(np.abs(small) > covered - BLOCK) & (np.abs(small) < FAR)]
    large = large[np.abs(large) > FAR - FAR_BLOCK]
    sides = np.repeat([BLOCK, FAR_BLOCK], [len(small), len(large)])
    middles, radii = _discs(np.append(small, large), sides)
    nearest = np.append(np.abs(near), np.abs(middles) - radii).min(initial=math.inf)
    exits = edges[:0]
    if any(mask.holds(np.array([at]))[0] for mask in masks):
        exits = _exits(masks, at)
    discs = np.column_stack([(middles * unturn).view(float).reshape(-1, 2), radii])
    return KeepOut(
        outline=_numbers(near * unturn),
        distant=_numbers(discs),
        exits=_numbers(_nearest(exits - at, MOST_EXITS) * unturn),
        nearest=0.0 if len(exits) else float(nearest),
        pose=pose,
    )


def _exits(masks: Sequence[Mask], at: complex) -> Points:
    """Points outside every zone, among them the nearest. A fine mask has millions."""
    for reach in (WINDOW / 4, WINDOW, 4 * WINDOW, 1e9):
        exits = np.concatenate([_strip(mask.borders[1], at, reach) for mask in masks])
        exits = exits[np.abs(exits - at) < reach]
        exits = exits[~np.any([mask.holds(exits) for mask in masks], axis=0)]
        if len(exits) >= MOST_EXITS:
            break
    return exits


def _strip(points: Points, at: complex, reach: float) -> Points:
    """Of points that are sorted by x, those that may lie within `reach`."""
    return points[slice(*points.searchsorted([at - reach, at + reach]))]


def _discs(blocks: Points, sides: NDArray[np.float64]) -> tuple[Points, NDArray[np.float64]]:
    """The middles and radii of a few that cover them all."""
    for share in COARSENESS:
        sizes = BLOCK * 2 ** np.floor(np.log2(np.maximum(share * np.abs(blocks) / BLOCK, 1)))
        middles, discs = np.unique(np.round(blocks / sizes) * sizes, return_inverse=True)
        if len(middles) <= MOST_DISCS:
            break
    radii = np.zeros(len(middles))
    np.maximum.at(radii, discs, np.abs(blocks - middles[discs]) + sides * math.sqrt(0.5))
    return middles, radii


def _thinned(points: Points, step: float) -> Points:
    return np.asarray(np.unique(np.round(points / step)) * step, complex)


def _nearest(points: Points, count: int) -> Points:
    return points[np.abs(points).argsort(kind="stable")[:count]]


def _numbers(values: NDArray[Any]) -> tuple[float, ...]:
    return tuple(values.round(3).view(float).ravel().tolist())


def _bounds(zone: NamedPlace) -> tuple[NDArray[Any], NDArray[Any]]:
    spots = np.array([(spot.x, spot.y) for spot in zone.spots])
    return spots.min(0) - zone.keep_out - CELL, spots.max(0) + zone.keep_out + CELL
