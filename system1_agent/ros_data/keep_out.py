"""Keep-out masks: Nav2's, those that are made of named places, and what they mean for the robot."""

from __future__ import annotations

import cmath
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..deliberation.memory.places import NamedPlace
from ..vocabulary import InputError, KeepOut, Pose
from ..vocabulary.rotations import angles_of, matrix_of

FORBIDDEN = 100
CELL, MOST_CELLS = 0.05, 2000  # m, and along one side
WINDOW = 3.0  # m round the robot
SPACING = 0.05  # m between the points of an outline
MOST_POINTS = 250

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
        zones = [place for place in places if place.keep_out]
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

    def around(self, pose: Pose) -> tuple[NDArray[np.complex128], bool]:
        """The outline in the robot's frame, less that of a zone that holds it; and if one does."""
        origin = self.origin
        at = complex(pose.x - origin.x, pose.y - origin.y) * cmath.rect(1, -origin.yaw) / self.cell
        reach, row, column = int(WINDOW / self.cell), math.floor(at.imag), math.floor(at.real)
        top, left = max(row - reach, 0), max(column - reach, 0)
        cells = self.forbidden[top : max(row + reach, 0), left : max(column + reach, 0)]
        inside = bool(cells[row - top :, column - left :][:1, :1].any()) and min(row, column) >= 0
        if inside:
            cells = cells & ~_joined_to(cells, row - top, column - left)
        rows, columns = np.nonzero(cells & _grown(~np.pad(cells, 1))[1:-1, 1:-1])
        points = (columns + left + 0.5 + 1j * (rows + top + 0.5) - at) * self.cell
        if self.cell > SPACING:  # a robot could slip between the middles of coarse cells
            count = math.ceil(self.cell / SPACING)
            side = np.linspace(-0.5, 0.5, count + 1) * self.cell
            half = self.cell / 2
            rim = np.concatenate(
                [side + half * 1j, side - half * 1j, side * 1j + half, side * 1j - half]
            )
            points = (points[:, None] + rim).ravel()
        elif self.cell < SPACING / 2:
            points = np.unique(np.round(points / (SPACING / 2))) * (SPACING / 2)
        return points * cmath.rect(1, origin.yaw - pose.yaw), inside


def keep_out(masks: Sequence[Mask], pose: Pose) -> KeepOut:
    outlines, insides = zip(*(mask.around(pose) for mask in masks), strict=True)
    points = np.concatenate(outlines)
    points = points[np.abs(points).argsort(kind="stable")[:MOST_POINTS]].round(3)
    nearest = 0.0 if any(insides) else float(np.abs(points).min(initial=WINDOW))
    return KeepOut(True, tuple(points.view(float).tolist()), any(insides), nearest)


def _bounds(zone: NamedPlace) -> tuple[NDArray[Any], NDArray[Any]]:
    spots = np.array([(spot.x, spot.y) for spot in zone.spots])
    return spots.min(0) - zone.keep_out - CELL, spots.max(0) + zone.keep_out + CELL


def _grown(cells: Cells) -> Cells:
    grown = cells.copy()
    grown[1:] |= cells[:-1]
    grown[:-1] |= cells[1:]
    grown[:, 1:] |= cells[:, :-1]
    grown[:, :-1] |= cells[:, 1:]
    return grown


def _joined_to(cells: Cells, row: int, column: int) -> Cells:
    """A flood fill. The arbiter's process has no library that offers one."""
    joined = np.zeros_like(cells)
    joined[row, column] = True
    while not np.array_equal(more := _grown(joined) & cells, joined):
        joined = more
    return joined
