"""What counts as floor: ground that the robot crossed, and that looked the same when last seen.

So a toy that was picked up, or a cat that stepped aside, teaches nothing.
"""

from __future__ import annotations

import cmath
from collections.abc import Iterable

import cv2
import numpy as np

from .images import Picture, resize
from .view import View

DRIFT = 0.03  # of the way driven since the frame, by which the track is narrowed
SLACK = 0.15  # of a cell's distance, by which a pitch that is slightly off misplaces it
GRID = 48, 36  # rows and columns at which two looks are compared
# The part of that grid in which a colour is looked for, which grows as the spot comes nearer.
NEARBY = [np.ones(size, np.uint8) for size in ((7, 5), (17, 9), (41, 17))]
NEARER = 1.4, 2.2  # times, from which the second and the third serve
SAME_COLOUR = 14.0  # levels
LEAST_CHANGE = 0.4  # the share of a spot's neighbours that must have changed too
ROUND_A_CHANGE = 0.1  # m


def covered(spots: Picture, lens: complex, track: Picture, gone: Picture, half: float) -> Picture:
    """By a body of that half width, even if they lie a little further from the lens."""
    both = np.stack([spots, spots + SLACK * (spots - lens)])
    return np.asarray((np.abs(both[..., None] - track) < 0.9 * half - DRIFT * gone).any(2).all(0))


class Look:
    """One upright picture, from a place and a heading in some fixed frame."""

    def __init__(self, picture: Picture, view: View, position: complex, yaw: float) -> None:
        self._view, self._turn = view, cmath.rect(1, yaw)
        self.lens = position + view.lens * self._turn
        self._colours = resize(picture, GRID[1], GRID[0]).astype(np.float32)
        self._bounds = np.array(
            [[bound(self._colours, each) for each in NEARBY] for bound in (cv2.erode, cv2.dilate)]
        )
        spots, distances = view.cells(*GRID)
        self._spots, self._in_sight = position + spots * self._turn, distances <= view.sight
        self._has_changed = np.zeros(GRID, bool)

    def compare(self, later: Look) -> None:
        """For each spot, the last look that shows it decides."""
        view = later._view
        local = (self._spots[self._in_sight] - later.lens) / later._turn * cmath.rect(1, -view.yaw)
        right, down = view.places(local.real, local.imag)
        is_shown = (np.abs(right) < 0.95) & (np.abs(down) < 0.95)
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
