"""The looks of floors and things, as SDF."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from system1_agent.learning.photos import Photo
from system1_agent.perception.camera.images import Picture

from .textures import random_colour, random_texture

OBJECT_TEXTURES = 40


class Materials:
    """Writes textures into a folder. Some are cut from photos, for the look of real clutter."""

    def __init__(self, random: Generator, folder: Path, photos: Sequence[Path]) -> None:
        self._random, self._folder, self._count = random, folder, 0
        self._shared = []
        for number in range(OBJECT_TEXTURES):
            if photos and number % 3 == 0:
                photo = Photo(photos[int(random.integers(len(photos)))], "").read()
                self._shared.append(self._textured(photo[: len(photo) // 2 - 2]))  # not its floor
            else:
                self._shared.append(self._textured(random_texture(random, 128)))
        sizes = random.choice([128, 256, 512], OBJECT_TEXTURES)
        self._rugs = [self._textured(random_texture(random, int(size))) for size in sizes]

    def floor(self, plain: float = 0.25) -> str:
        if self._random.random() < plain:
            return self.plain(vivid=0.2)
        size = int(self._random.choice([512, 1024]))
        tile = random_texture(self._random, 512, vivid=0.25)
        return self._textured(np.tile(tile, (size // 512, size // 512, 1)))

    def rug(self, plain: float = 0.3) -> str:
        if self._random.random() < plain:
            return self.plain(vivid=0.5)
        return self._rugs[self._random.integers(len(self._rugs))]

    def thing(self, plain: float, vivid: float = 0.6) -> str:
        if self._random.random() < plain:
            return self.plain(vivid)
        return self._shared[self._random.integers(OBJECT_TEXTURES)]

    def plain(self, vivid: float) -> str:
        colour = " ".join(f"{part**1.5:.3f}" for part in random_colour(self._random, vivid))
        return f"<ambient>{colour} 1</ambient><diffuse>{colour} 1</diffuse>"

    def _textured(self, texture: Picture) -> str:
        self._count += 1
        file = self._folder / f"{self._count}.png"
        cv2.imwrite(str(file), texture[..., ::-1], [cv2.IMWRITE_PNG_COMPRESSION, 0])
        return (
            f"<ambient>1 1 1 1</ambient><diffuse>1 1 1 1</diffuse><pbr><metal>"
            f"<albedo_map>{file}</albedo_map><metalness>0</metalness>"
            f"<roughness>{self._random.uniform(0.4, 1):.2f}</roughness></metal></pbr>"
        )
