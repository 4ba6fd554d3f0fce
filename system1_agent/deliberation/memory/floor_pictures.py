"""Whether two pictures show the same piece of floor, with nothing added and nothing gone.

They are laid over each other by their edges, and then compared cell by cell. No score for the whole
picture would do: a small thing lying on a known mark hardly moves it.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...vocabulary import GROUND_CELLS, InputError

Cells = NDArray[Any]

MAX_SHIFT = 16  # cells
TURNS = np.radians([0, -5, 5, -10, 10, -15, 15])
GAINS = (0.7, 1.4)  # by which the light may have changed
TOLERANCE, NOISE = 0.15, 12.0  # of a cell's brightness, and at the least in levels of 255
BARE_SHARES = (0.1, 0.9)  # the quantiles between which a colour is the bare floor's
MAX_DIFFERENT = 3  # cells
LEAST_SHARED = 0.6  # of what stood out from the floor, that must be in view again
LEAST_SEEN, LEAST_BRIGHTNESS = 200, 30.0  # cells, and levels

_PADDED = (GROUND_CELLS + MAX_SHIFT,) * 2
_SHIFTS = np.arange(-MAX_SHIFT, MAX_SHIFT + 1)
_MIDDLE = (GROUND_CELLS - 1) / 2 * (1 + 1j)
_ROWS, _COLUMNS = np.indices((GROUND_CELLS, GROUND_CELLS)).reshape(2, -1)
_OUTSIDE = GROUND_CELLS**2  # the index of one more cell, which is never seen


class FloorPicture:
    """Of a `Ground`. Cells are kept in a flat row, and colours with a row a channel."""

    def __init__(self, side: float, pixels: bytes) -> None:
        if len(pixels) != 4 * _OUTSIDE:
            raise InputError(f"a picture must have {GROUND_CELLS} by {GROUND_CELLS} RGBA pixels")
        self.side, self.pixels = side, pixels
        channels = np.frombuffer(pixels + bytes(4), np.uint8).reshape(-1, 4).T
        self._colours, self._seen = np.ascontiguousarray(channels[:3]), channels[3] > 0
        self._cells = np.flatnonzero(self._seen)
        self._cells = self._cells if len(self._cells) else np.array([_OUTSIDE])
        shown = self._colours.take(self._cells, axis=1)
        floor = np.sort(shown, kind="stable")[:, shown.shape[1] // 2, None].astype(np.float32)
        tolerance = _tolerance(floor)
        # In the dark, or through a slit, everything matches everything.
        self.is_usable = len(self._cells) >= LEAST_SEEN and floor.max() >= LEAST_BRIGHTNESS

        contrast = shown - floor
        stands_out = np.abs(contrast).max(axis=0) > tolerance
        self._marked = self._cells[stands_out]
        bare = np.sort(shown[:, ~stands_out] if not stands_out.all() else shown, kind="stable")
        self._bare = [bare[:, int(share * bare.shape[1]), None] for share in BARE_SHARES]
        self.signature = _signature(self._marked, contrast[:, stands_out] / tolerance)

        # The range of colours round each cell, which forgives a misfit of one cell.
        lowest = _around(np.where(self._seen, self._colours, 255).astype(np.uint8), np.minimum, 255)
        self._range = lowest, _around(self._colours * self._seen, np.maximum, 0)
        is_inner = _around(self._seen, np.minimum, 0)
        edges = (self._range[1] - lowest).max(axis=0) * is_inner
        self._edges = edges.astype(np.float32)
        self._spectrum = _spectrum(self._edges[:-1])

    def shows(self, known: FloorPicture, *, may_turn: bool = True) -> bool:
        """Whether all that is in this picture was in the known one, or is bare floor."""
        if not (self.is_usable and known.is_usable) or self.side != known.side:
            return False
        # On a route the heading is mostly the same, and trying turns takes three times as long.
        if self._agrees(known, self._laid_over(known, self._spectrum.conj()[None])):
            return True
        return may_turn and self._agrees(known, self._laid_over(known, self._turned_spectra))

    def _agrees(self, known: FloorPicture, places: Cells) -> bool:
        shared = known._seen[places]
        in_view = np.zeros(_OUTSIDE + 1, bool)
        in_view[places] = True
        if shared.mean() < 0.5 or _around(in_view, np.maximum, 0)[known._marked].sum() < (
            LEAST_SHARED * len(known._marked)
        ):
            return False
        ours, theirs = self._cells[shared], places[shared]
        now, then = self._colours.take(ours, axis=1), known._colours.take(theirs, axis=1)
        gain = float(np.median((then.sum(axis=0) + 1.0) / (now.sum(axis=0) + 1.0)))
        if not GAINS[0] <= gain <= GAINS[1]:
            return False
        added = known._differs(theirs, now * np.float32(gain))
        gone = self._differs(ours, then / np.float32(gain))
        unknown = self._colours.take(self._cells[~shared], axis=1) * np.float32(gain)
        strange = _is_outside(unknown, *known._bare)
        return int((added | gone).sum() + strange.sum()) <= MAX_DIFFERENT

    @cached_property
    def _turned_spectra(self) -> Cells:
        return _spectrum(self._edges[_TURNED]).conj()

    def _laid_over(self, known: FloorPicture, spectra: Cells) -> Cells:
        """For each cell that is seen here, the known picture's cell on the same spot."""
        fits = np.fft.irfft2(known._spectrum * spectra, _PADDED)
        fits = fits.take(_SHIFTS, axis=1).take(_SHIFTS, axis=2)
        turn, down, right = np.unravel_index(fits.argmax(), fits.shape)
        shift = _SHIFTS[down] + 1j * _SHIFTS[right] if fits.max() > 0 else 0j
        return _moved(TURNS[turn], shift)[self._cells]

    def _differs(self, cells: Cells, colours: Cells) -> Cells:
        return _is_outside(colours, *(bound.take(cells, axis=1) for bound in self._range))


def _tolerance(colours: Cells) -> Cells:
    return np.asarray(np.maximum(np.float32(TOLERANCE) * colours.max(axis=0), NOISE))


def _is_outside(colours: Cells, lowest: Cells, highest: Cells) -> Cells:
    excess = np.maximum(lowest - colours, colours - highest).max(axis=0)
    return np.asarray(excess > _tolerance(highest))


def _signature(cells: Cells, contrast: Cells) -> Cells:
    """The size, shape and colour of what stands out, by which the likeliest pictures are found."""
    if not len(cells):
        return np.zeros(6)
    spread = _ROWS[cells].std(), _COLUMNS[cells].std()
    return np.array([np.sqrt(len(cells)) / 3, *spread, *contrast.mean(axis=1)])


def _around(cells: Cells, choose: np.ufunc, outside: int) -> Cells:
    """The least or the most of each cell and its eight neighbours."""
    shape = (*cells.shape[:-1], GROUND_CELLS, GROUND_CELLS)
    grid = np.full((*shape[:-2], GROUND_CELLS + 2, GROUND_CELLS + 2), outside, cells.dtype)
    grid[..., 1:-1, 1:-1] = cells[..., :-1].reshape(shape)
    grid = choose(choose(grid[..., :-2], grid[..., 1:-1]), grid[..., 2:])
    grid = choose(choose(grid[..., :-2, :], grid[..., 1:-1, :]), grid[..., 2:, :])
    return np.concatenate([grid.reshape(*shape[:-2], -1), cells[..., -1:]], axis=-1)


def _spectrum(cells: Cells) -> Cells:
    grid = cells.reshape(*cells.shape[:-1], GROUND_CELLS, GROUND_CELLS)
    return np.fft.rfft2(grid.astype(float), _PADDED).astype(np.complex64)


def _moved(turn: float, shift: complex = 0j) -> Cells:
    """Where each cell lands."""
    spots = (_ROWS + 1j * _COLUMNS - _MIDDLE) * np.exp(1j * turn) + _MIDDLE + shift
    rows, columns = np.rint(spots.real).astype(int), np.rint(spots.imag).astype(int)
    inside = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < GROUND_CELLS)
    return np.where(inside, rows * GROUND_CELLS + columns, _OUTSIDE)


_TURNED = np.array([_moved(-turn) for turn in TURNS])
