"""Whether a spot of ground still looked the same in the last frame that showed it."""

from __future__ import annotations

import cmath
from collections.abc import Iterable

import cv2
import numpy as np

from .images import Picture, resize
from .view import View

SLACK = 0.15  # of a cell's distance, by which a pitch that is slightly off misplaces it
GRID = 48, 36  # rows and columns at which two looks are compared
# The part of that grid in which a colour is looked for, which grows as the spot comes nearer.
NEARBY = [np.ones(size, np.uint8) for size in ((7, 5), (17, 9), (41, 17))]
NEARER = 1.4, 2.2  # times, from which the second and the third serve
SAME_COLOUR, SAME_PICTURE = 14.0, 1.5  # levels
LEAST_CHANGE = 0.4  # the share of a spot's neighbours that must have changed too
ROUND_A_CHANGE = 0.1  # m


class Look:
    """One upright picture, from a place and a heading in some fixed frame."""

    def __init__(
        self, picture: Picture, view: View, position: complex, yaw: float, error: float
    ) -> None:
        """`error` is how far that place may be off, in m."""
        self._error = error
        self._view, self._position, self._turn = view, position, cmath.rect(1, yaw)
        self.lens = position + view.lens * self._turn
        self._colours = resize(picture, GRID[1], GRID[0]).astype(np.float32)
        self._bounds = np.array(
            [[bound(self._colours, each) for each in NEARBY] for bound in (cv2.erode, cv2.dilate)]
        )
        spots, distances = view.cells(*GRID)
        self._spots, self._in_sight = self.to_fixed(spots), distances <= view.sight
        self._has_changed = np.zeros(GRID, bool)

    def to_fixed(self, spots: Picture) -> Picture:
        return self._position + spots * self._turn

    def is_same_picture(self, other: Look) -> bool:
        """Even in the parts that differ most. Its small size averages a sensor's noise out."""
        change = np.abs(self._colours - other._colours).mean(2)
        return bool(np.quantile(change, 0.95) < SAME_PICTURE)

    def compare(self, later: Look) -> None:
        """For each spot, the last look that shows it decides."""
        view = later._view
        local = (self._spots[self._in_sight] - later.lens) / later._turn * cmath.rect(1, -view.yaw)
        right, down = view.places(local.real, local.imag)
        # What may have left by the picture's lower edge is not missing.
        lowest = view.places(local.real - self._error, local.imag)[1]
        is_shown = (np.abs(right) < 0.95) & (down > -0.95) & (lowest < 0.95)
        if not is_shown.any():
            return
        shown = self._in_sight.copy()
        shown[self._in_sight] = is_shown
        at = tuple(
            ((each[is_shown] + 1) * size / 2).astype(int)
            for each, size in zip((down, right), GRID, strict=True)
        )
        then = self._colours[shown]
        # A camera's exposure changes all of the picture alike.
        then = then * np.clip(np.median((later._colours[at] + 8) / (then + 8)), 0.75, 1.33)
        nearer = np.abs(self._spots[shown] - self.lens) / np.abs(local[is_shown])
        least, most = later._bounds[:, np.searchsorted(NEARER, nearer), at[0], at[1]]
        self._has_changed[shown] = np.maximum(least - then, then - most).max(1) > SAME_COLOUR

    @property
    def changes(self) -> Picture:
        """The spots that looked otherwise when they were last seen."""
        share = cv2.blur(self._has_changed.astype(np.float32), (3, 3))
        return np.asarray(self._spots[self._has_changed & (share > LEAST_CHANGE)])


def unchanged(spots: Picture, lens: complex, looks: Iterable[Look]) -> Picture:
    """Those with no change at or before them. A thing may show in only one of the looks, and its
    foot may have left the picture."""
    changes, rays = np.concatenate([[], *(each.changes for each in looks)]) - lens, spots - lens
    nearest = (changes / rays[:, None]).real.clip(0, 1) * rays[:, None]
    apart = np.abs(nearest - changes) - SLACK * np.abs(nearest)
    return np.asarray(apart.min(1, initial=np.inf) > ROUND_A_CHANGE)
