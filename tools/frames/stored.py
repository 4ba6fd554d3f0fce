"""Rendered frames with every pixel labelled, as they are kept on disk."""

from __future__ import annotations

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np

from system1_agent.perception.camera.images import Picture
from system1_agent.vocabulary.files import write_whole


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
