"""What a pixel of a labelled frame shows, and how such frames are stored."""

from __future__ import annotations

import io
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..perception.camera.images import Picture
from ..vocabulary.files import write_whole


class Surface(IntEnum):
    FLOOR = 0  # with whatever lies flat on it
    OBSTACLE = 1
    DROP = 2


class Frames(NamedTuple):
    """The frames of one world."""

    pictures: Picture
    surfaces: Picture
    views: Picture  # for each frame: height, roll, pitch and field of view

    def save(self, file: Path) -> None:
        np.savez(arrays := io.BytesIO(), **self._asdict())
        write_whole(file, arrays.getvalue(), is_private=False)

    @classmethod
    def load(cls, file: Path) -> Frames:
        with np.load(file) as stored:
            return cls(*(stored[name] for name in cls._fields))
