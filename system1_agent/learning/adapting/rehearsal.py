"""Rendered frames that come with the model, so that adapting can practise what a drive lacks.

Nobody drives over a shoe or down the stairs to teach a robot. These frames have such things, with
every pixel labelled. They are used as they are, and staged on the floor of the place.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from ...perception.camera.images import Picture, decompress, resize
from ...perception.camera.shipped import shipped_model
from ...vocabulary import InputError
from .labelled_frame import (
    COLUMNS,
    DROP,
    HEIGHT,
    OBSTACLE,
    ROW,
    WIDTH,
    LabelledFrame,
    by_cell,
    with_noise,
)

FORMAT = 1
FILE = "rehearsal.npz"
NEAR_ROW = 30  # about 0.6 m away, for the usual mount
_TRIES = 6  # frames of the place that are compared, for the one with most known floor


class Surface(IntEnum):
    FLOOR = 0  # with whatever lies flat on it
    OBSTACLE = 1
    DROP = 2


class RenderedScene(NamedTuple):
    picture: Picture
    surfaces: Picture

    @classmethod
    def of(cls, picture: Picture, surfaces: Picture) -> RenderedScene:
        small = cv2.resize(surfaces, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST_EXACT)
        return cls(resize(picture, WIDTH, HEIGHT), small)

    def ends(self) -> tuple[Picture, Picture, Picture]:
        """For each column: the row where its floor ends, if in a drop, and if in a low object."""
        cells = by_cell(self.surfaces).max(2)
        rows = ((cells != Surface.FLOOR) * ROW).max(0)
        drops = cells[rows, range(COLUMNS)] == Surface.DROP
        floor_behind = ((cells == Surface.FLOOR) & (rows > ROW)).any(0)
        return rows, drops, floor_behind & ~drops

    def example(self) -> LabelledFrame:
        rows, drops, _ = self.ends()
        there = np.abs(ROW - rows) <= 1
        possible = np.stack([there & ~drops, there & drops])
        return LabelledFrame(self.picture, possible, np.zeros_like(there))

    def closer(self, random: Generator) -> RenderedScene:
        """Roughly as from nearer by, where a thing's foot may be below the picture; mirrored."""
        share = random.uniform(0.5, 0.9)
        height, width = round(share * HEIGHT), round(share * WIDTH)
        top, left = random.integers((HEIGHT - height) // 2), random.integers(WIDTH - width)
        part = np.s_[top : top + height, left : left + width]
        return RenderedScene.of(*(np.ascontiguousarray(each[part][:, ::-1]) for each in self))


class Rehearsal(NamedTuple):
    practice: list[RenderedScene]
    trial: list[RenderedScene]  # from other worlds, and never fitted on

    @classmethod
    def load(cls) -> Rehearsal:
        file = shipped_model() / FILE
        if not file.is_file():
            raise InputError(f"{file} is missing; install the package again")
        with np.load(file) as stored:
            if stored["format"] != FORMAT:
                raise InputError(f"{file} has format {stored['format']}, not {FORMAT}")
            jpegs = np.split(stored["jpegs"], stored["lengths"].cumsum()[:-1])
            scenes = [
                RenderedScene(decompress(jpeg.tobytes()), surfaces)
                for jpeg, surfaces in zip(jpegs, stored["surfaces"], strict=True)
            ]
            return cls(scenes[: stored["practice"]], scenes[stored["practice"] :])


def staged(
    scenes: Sequence[RenderedScene], own: Sequence[LabelledFrame], random: Generator
) -> Iterator[tuple[RenderedScene, LabelledFrame]]:
    """Each scene with a frame of the place for its floor, and what is then known of it."""
    for scene in scenes:
        rows = scene.ends()[0]
        choices = [own[index] for index in random.integers(len(own), size=_TRIES)]
        stage = min(choices, key=lambda each: int(np.maximum(each.nearest, rows).sum()))
        example = pasted(scene, stage, random)
        yield RenderedScene(example.picture, scene.surfaces), example


def pasted(scene: RenderedScene, stage: LabelledFrame, random: Generator) -> LabelledFrame:
    rows, drops, _ = scene.ends()
    raised = (scene.surfaces != Surface.FLOOR).astype(np.float32)
    # The outermost pixels are mixed with the floor that they stood on, which must not show.
    share = (2 * cv2.GaussianBlur(raised, (3, 3), 0.5) - 1).clip(0, 1)[..., None]
    things = scene.picture[..., random.permutation(3)] * random.uniform(0.75, 1.25)
    picture = (stage.picture + share * (things - stage.picture)).clip(0, 255).astype(np.uint8)
    if random.random() < 0.5:  # or a crisp edge would give the pasted things away
        around = cv2.dilate(raised, np.ones((5, 5)))[..., None] > 0
        picture = np.where(around, _with_soft_colours(picture), picture)
    # The floor ends where the place's own does, if that may be nearer, or at what was pasted.
    possible = stage.possible & (rows + 1 < ROW)
    there = (np.abs(ROW - rows) <= 1) & (stage.furthest <= rows + 1)
    possible[OBSTACLE] |= there & ~drops
    possible[DROP] |= there & drops
    skipped = possible.any(0) & ~there & (stage.skipped | (there.any(0) & (rows > 0)))
    return LabelledFrame(with_noise(picture, random), possible, skipped)


def _with_soft_colours(picture: Picture) -> Picture:
    """As JPEG leaves them."""
    planes = cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb)
    planes[..., 1:] = cv2.GaussianBlur(planes, (5, 5), 0.9)[..., 1:]
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2RGB)
