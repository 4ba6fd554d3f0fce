"""A picture, and as much as is known of where its floor ends."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from ...perception.camera.floor_cells import in_cells
from ...perception.camera.floor_memory import CROSSED, UNKNOWN, UPRIGHT, FloorSample
from ...perception.camera.images import Picture, resize

# The shipped model's input, and the cells of its `floor` output. Row 0 is the top.
WIDTH, HEIGHT = 96, 128
ROWS, COLUMNS = 64, 24
OBSTACLE, DROP = 0, 1
ROW = np.arange(ROWS)[:, None]
FOOT_ROWS = 3  # by which the foot of something upright may lie beyond the end of its label
SHEAR = 0.35  # pixels sideways for each row, typically


class LabelledFrame(NamedTuple):
    picture: Picture
    # By kind, row and column: whether the floor may end there. Ignorance is all true.
    possible: Picture
    # By row and column: what lies before the known part. A fit that could end the floor there would
    # learn to, since that is never wrong.
    skipped: Picture

    @classmethod
    def of(cls, sample: FloorSample) -> LabelledFrame:
        labels = cv2.resize(sample.labels, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST_EXACT)
        return cls._labelled(resize(sample.picture, WIDTH, HEIGHT), labels)

    @classmethod
    def _labelled(cls, picture: Picture, labels: Picture) -> LabelledFrame:
        feet = (in_cells(labels == UPRIGHT, ROWS, COLUMNS) * ROW).max(0)
        # The label's outermost column may be beside the thing.
        feet = np.minimum.reduce([feet, np.r_[feet[0], feet[:-1]], np.r_[feet[1:], feet[-1]]])
        crossed = in_cells(labels >= CROSSED, ROWS, COLUMNS)
        possible = ~crossed & (feet - FOOT_ROWS <= ROW)
        possible[0] |= ~possible.any(0)
        skipped = possible & np.logical_or.accumulate(crossed & (feet < ROW))
        return cls(picture, np.stack([possible, possible]), skipped)

    @property
    def nearest(self) -> Picture:
        """For each column, the lowest row in which the floor may end."""
        return np.asarray(ROWS - 1 - self.possible[:, ::-1].any(0).argmax(0))

    @property
    def furthest(self) -> Picture:
        """For each column, the highest such row. It is 0 where the floor need not end at all."""
        return np.asarray(self.possible.any(0).argmax(0))

    @property
    def crossed(self) -> Picture:
        """The cells that are known to be floor."""
        return np.asarray(~self.possible.any(0) & (self.furthest < ROW))

    def varied(self, random: Generator) -> LabelledFrame:
        """In other light, and roughly as from a robot that passes by, or looks another way.

        A robot drives into the middle of its view, and would otherwise learn nothing of the edges.
        """
        zoom = random.uniform(0.85, 1.15) * random.choice([-1, 1])
        shear, shift = random.normal(0, SHEAR), random.uniform(-0.5, 0.5) * WIDTH
        warp = np.array(
            [[zoom, shear, (WIDTH - zoom * WIDTH - shear * HEIGHT) / 2 + shift], [0, 1, 0]]
        )
        stands = (self.furthest > 0) & (self.furthest + FOOT_ROWS >= ROW)
        cells = np.select([self.crossed, stands], [CROSSED, UPRIGHT], UNKNOWN)
        pixels = cells.repeat(HEIGHT // ROWS, 0).repeat(WIDTH // COLUMNS, 1)
        picture, labels = (
            cv2.warpAffine(each, warp, (WIDTH, HEIGHT), None, how, cv2.BORDER_REFLECT)
            for each, how in ((self.picture, cv2.INTER_CUBIC), (pixels, cv2.INTER_NEAREST))
        )
        levels = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.2)) * random.uniform(0.6, 1.3)
        relit = (255 * levels).clip(0, 255).astype(np.uint8)[picture]
        return self._labelled(with_noise(relit, random), labels)


def with_noise(picture: Picture, random: Generator) -> Picture:
    """A recording's compression removes noise that the live camera has."""
    noise = random.standard_normal(picture.shape, np.float32) * random.uniform(0, 2.5)
    return np.asarray((picture + noise + 0.5).clip(0, 255), np.uint8)


def by_cell(pixels: Picture) -> Picture:
    """A mask of the picture's size as row, column and the pixels of that cell."""
    cells = pixels.reshape(ROWS, HEIGHT // ROWS, COLUMNS, WIDTH // COLUMNS)
    return cells.transpose(0, 2, 1, 3).reshape(ROWS, COLUMNS, -1)
