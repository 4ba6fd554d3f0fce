"""A picture, and as much as is known of where its floor ends."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...perception.images import Picture

# The shipped model's input, and the cells of its `floor` output. Row 0 is the top.
WIDTH, HEIGHT = 96, 128
ROWS, COLUMNS = 64, 24
OBSTACLE, DROP = 0, 1
ROW = np.arange(ROWS)[:, None]


class Lesson(NamedTuple):
    picture: Picture
    # By kind, row and column: whether the floor may end there. Ignorance is all true.
    possible: Picture

    @property
    def nearest(self) -> Picture:
        """For each column, the lowest row in which the floor may end."""
        return np.asarray(ROWS - 1 - self.possible.any(0)[::-1].argmax(0))

    @property
    def furthest(self) -> Picture:
        """For each column, the highest such row. It is 0 where the floor need not end at all."""
        return np.asarray(self.possible.any(0).argmax(0))


def by_cell(pixels: Picture) -> Picture:
    """A mask of the picture's size as row, column and the pixels of that cell."""
    cells = pixels.reshape(ROWS, HEIGHT // ROWS, COLUMNS, WIDTH // COLUMNS)
    return cells.transpose(0, 2, 1, 3).reshape(ROWS, COLUMNS, -1)
