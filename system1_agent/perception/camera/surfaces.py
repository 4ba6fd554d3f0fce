"""Tells wide ground, such as a rug, a ramp or a shadow, from what may be a thing standing on it.

One patch of a stain looks like one of a toy in its colours, and one of a ramp like one of a wall.
Only their outlines differ, so what was learnt from patches holds only for what is wide and low.
"""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from .images import Picture
from .view import View

WIDE = 0.3  # m
# Differences in each channel of a cell's colour, which are about shares of its brightness.
SAME_COLOUR, NO_EDGE = 0.2, 0.08
SKY = 100.0  # m, beyond which a cell is above the horizon
NEARING_ROWS = 3  # by which near ground moves down the picture from one frame to the next
TILT_ROWS = 2  # by which a ramp moves the horizon


class Surfaces:
    def __init__(self) -> None:
        self._before = np.zeros((0, 0, 3))  # the last frame's colours, and NaN where not wide

    def find(self, colours: Picture, view: View) -> Picture:
        """The cells that show wide ground. It must be given each frame in turn."""
        spots, distances = view.cells(*colours.shape[:2])
        low = (distances <= view.sight) & ~upright(colours, distances)
        was_wide, wide = np.zeros((2, *low.shape), bool)
        if self._before.shape == colours.shape:
            above = (np.arange(len(low)) - np.arange(NEARING_ROWS + 1)[:, None]).clip(0)
            was_wide = (np.abs(colours - self._before[above]) <= SAME_COLOUR).all(3).any(0)
        for patch in _patches(colours, low):
            wide |= patch & _is_wide(patch, spots, was_wide)
        # Many small patches side by side are a pattern.
        for patch in _patches(np.zeros_like(colours), low & ~wide):
            wide |= patch & _is_wide(patch, spots, was_wide)
        self._before = np.where(wide[..., None], colours, np.nan)
        wide[1:] &= (wide | (distances > view.sight))[:-1]  # a thing's foot may be in the next cell
        return np.asarray(wide)


def _is_wide(patch: Picture, spots: Picture, was_wide: Picture) -> bool:
    """It is measured at its foot, as what stands up seems wider further on. What fills the
    picture's lower edge is the ground underfoot."""
    rows, columns = np.nonzero(patch)
    foot, left, right = min(rows[-1] + 1, len(patch) - 1), columns.min(), columns.max()
    cuts = left == 0, right == patch.shape[1] - 1, rows[-1] == len(patch) - 1
    # From close by the picture is too narrow to show it, so the frame before must have.
    is_known = any(cuts) and was_wide[patch].mean() >= 0.5
    return bool(all(cuts) or is_known or abs(spots[foot, left] - spots[foot, right]) >= WIDE)


def _patches(colours: Picture, among: Picture) -> Iterator[Picture]:
    """Connected cells of one colour."""
    taken = np.pad(~among, 1, constant_values=True).astype(np.uint8)
    flags, same = 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY, (SAME_COLOUR,) * 3
    while (free := taken[1:-1, 1:-1] == 0).any():
        row, column = divmod(int(np.flatnonzero(free)[-1]), free.shape[1])
        cv2.floodFill(colours, taken, (column, row), (0,), same, same, flags)
        yield free & (taken[1:-1, 1:-1] > 0)


def upright(colours: Picture, distances: Picture) -> Picture:
    """The cells whose colour goes on up to above the horizon, which no floor does."""
    is_high = np.zeros(distances.shape, bool)
    is_high[:-TILT_ROWS] = distances[TILT_ROWS:] > SKY
    goes_on = (np.abs(np.diff(colours, axis=0, prepend=np.inf)) <= NO_EDGE).all(2)
    return np.asarray(np.logical_and.accumulate(is_high | goes_on))
