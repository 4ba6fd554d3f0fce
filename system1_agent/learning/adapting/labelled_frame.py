"""A picture, and as much as is known of where its floor ends."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...perception.camera.floor_cells import in_cells
from ...perception.camera.floor_memory import UPRIGHT, FloorSample
from ...perception.camera.images import Picture, resize

# The shipped model's input, and the cells of its `floor` output. Row 0 is the top.
WIDTH, HEIGHT = 96, 128
ROWS, COLUMNS = 64, 24
OBSTACLE, DROP = 0, 1
ROW = np.arange(ROWS)[:, None]
FOOT_ROWS = 3  # by which the foot of something upright may lie beyond the end of its label


class LabelledFrame(NamedTuple):
    picture: Picture
    # By kind, row and column: whether the floor may end there. Ignorance is all true.
    possible: Picture

    @classmethod
    def of(cls, sample: FloorSample) -> LabelledFrame:
        feet = (in_cells(sample.labels == UPRIGHT, ROWS, COLUMNS) * ROW).max(0)
        # The label's outermost column may be beside the thing.
        feet = np.minimum.reduce([feet, np.r_[feet[0], feet[:-1]], np.r_[feet[1:], feet[-1]]])
        possible = ~in_cells(sample.crossed, ROWS, COLUMNS) & (feet - FOOT_ROWS <= ROW)
        possible[0] |= ~possible.any(0)
        return cls(resize(sample.picture, WIDTH, HEIGHT), np.stack([possible, possible]))

    @property
    def nearest(self) -> Picture:
        """For each column, the lowest row in which the floor may end."""
        return np.asarray(ROWS - 1 - self.possible[:, ::-1].any(0).argmax(0))

    @property
    def furthest(self) -> Picture:
        """For each column, the highest such row. It is 0 where the floor need not end at all."""
        return np.asarray(self.possible.any(0).argmax(0))

    def varied(self, random: Generator) -> LabelledFrame:
        """In other light and a mirror, and cut so that the robot's track comes to one side.

        A robot drives into the middle of its view, and would otherwise learn nothing of the edges.
        """
        count = int(random.integers(COLUMNS // 2, COLUMNS - 4))
        first, wide = int(random.choice([0, COLUMNS - count])), WIDTH // COLUMNS
        part = self.picture[:, first * wide : (first + count) * wide]
        columns = first + ((np.arange(COLUMNS) + 0.5) * count / COLUMNS).astype(int)
        levels = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.2)) * random.uniform(0.6, 1.3)
        relit = (255 * levels).clip(0, 255).astype(np.uint8)[part[:, ::-1]]
        return LabelledFrame(
            with_noise(resize(relit, WIDTH, HEIGHT), random), self.possible[..., columns[::-1]]
        )


def with_noise(picture: Picture, random: Generator) -> Picture:
    """A recording's compression removes noise that the live camera has."""
    noise = random.standard_normal(picture.shape, np.float32) * random.uniform(0, 2.5)
    return np.asarray((picture + noise + 0.5).clip(0, 255), np.uint8)


def by_cell(pixels: Picture) -> Picture:
    """A mask of the picture's size as row, column and the pixels of that cell."""
    cells = pixels.reshape(ROWS, HEIGHT // ROWS, COLUMNS, WIDTH // COLUMNS)
    return cells.transpose(0, 2, 1, 3).reshape(ROWS, COLUMNS, -1)
