"""A picture as a grid of cells, each with the model's features and with its colours."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..models.model import Prediction
from .images import Picture
from .sectors import DOUBT_BEGINS

HUE_WEIGHT, BRIGHTNESS_WEIGHT = 3.5, 1.0
MID_GREY = math.log(128)
MAYBE_A_DROP = 0.1  # the chance from which the floor's end is treated as one
EDGE, SAME_EDGE = 0.2, 0.04  # squared distances between colours
FREE, OBSTACLE, DROP = 0, 1, 2  # what the model makes of a cell, from the least bad on


class Cells(NamedTuple):
    """Of one picture, by row from the top and by column."""

    features: Picture
    said: Picture
    colours: Picture
    sides: Picture  # the colours just below and just above each cell

    @classmethod
    def of(cls, prediction: Prediction, picture: Picture) -> Cells:
        assert prediction.cells is not None and prediction.floor is not None
        rows, columns = prediction.cells.shape[1:]
        lengths = np.sqrt(np.square(prediction.cells).sum(0)) + 1e-6
        texture = (prediction.cells / lengths).transpose(1, 2, 0)
        levels = np.log(_main_colours(picture, rows, columns) + 8)
        brightness = levels.mean(2, keepdims=True)
        colour = HUE_WEIGHT * (levels - brightness) + BRIGHTNESS_WEIGHT * (brightness - MID_GREY)
        # An edge is the same edge only between the same two colours, whichever is nearer.
        above, below = colour[[0, *range(rows - 1)]], colour[[*range(1, rows), -1]]
        ended = by_cell(prediction.floor, rows, columns)[:, ::-1].cumsum(1)[:, ::-1]
        kind = np.where(ended[1] >= MAYBE_A_DROP, DROP, OBSTACLE)
        said = np.where(ended.sum(0) >= DOUBT_BEGINS, kind, FREE)
        pair = (above + below) / math.sqrt(2), np.abs(above - below) / math.sqrt(2)
        features = np.concatenate([texture, *pair], 2, dtype=np.float32)
        return cls(features, said, colour.astype(np.float32), np.stack([below, above], 2))

    def with_edge_of(self, other: Cells, chosen: Picture, *, reverse: bool = False) -> Picture:
        """The cells between the same two colours as a chosen one that the model thought as bad."""
        sides, said = other.sides[chosen][:, :: -1 if reverse else 1], other.said[chosen]
        is_edge = np.square(sides[:, 0] - sides[:, 1]).sum(1) > EDGE
        apart = np.square(self.sides[:, :, None] - sides[is_edge]).sum((3, 4)) / 2
        return np.asarray(((apart < SAME_EDGE) & (said[is_edge] >= self.said[..., None])).any(2))

    @property
    def ahead(self) -> Picture:
        """The lower middle of the picture, which a photo's label is about."""
        rows, columns = self.said.shape
        mask = np.zeros((rows, columns), bool)
        mask[rows * 7 // 16 : rows * 7 // 8, columns // 6 : columns - columns // 6] = True
        return mask


def _main_colours(picture: Picture, rows: int, columns: int) -> Picture:
    """Of the larger part of each cell. With an edge in it, the mean would be a third colour."""
    small = cv2.resize(picture, (3 * columns, 3 * rows), interpolation=cv2.INTER_AREA)
    thirds = small.reshape(rows, 3, columns, 3, 3).astype(np.float32).transpose(3, 1, 0, 2, 4)
    top, middle, bottom = thirds.sum(0) - thirds.min(0) - thirds.max(0)
    is_top = np.abs(middle - top).sum(2) < np.abs(middle - bottom).sum(2)
    return np.asarray(np.where(is_top[..., None], top, bottom))


def in_cells(mask: Picture, rows: int, columns: int) -> Picture:
    """The cells that a mask of any size wholly covers."""
    share = cv2.resize(mask.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
    return np.asarray(share > 0.99)


def by_cell(floor: Picture, rows: int, columns: int) -> Picture:
    """The chances by kind, added up over a cell's rows, in the worst of its columns."""
    parts = floor.reshape(2, rows, -1, columns, floor.shape[2] // columns)
    return np.asarray(parts.sum(2).max(3))
