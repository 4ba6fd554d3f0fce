"""Draws low things onto the floor of a place, in any number and in every colour.

On a busy floor the model must learn that patches and lines are harmless, and a low thing is little
more than those. The few rendered ones are too alike to keep it from overlooking others.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from ...perception.camera.images import Picture, resize
from .labelled_frame import COLUMNS, HEIGHT, ROWS, WIDTH, LabelledFrame
from .rehearsal import RenderedScene, Surface, pasted

THINGS = 3  # in a picture
FINER = 3  # times, at which they are drawn
# A stored picture does not tell its camera, so these are the usual one's, and sizes vary widely.
FOCAL = 57, 100  # pixels, across and down
HORIZON = 10  # pixels above the furthest floor that is ever crossed
SIZES, HEIGHTS = (0.3, 1.6), (0.12, 0.5)  # half-lengths and heights, in heights of the camera


def with_low_things(
    stages: Sequence[LabelledFrame], count: int, random: Generator
) -> Iterator[LabelledFrame]:
    """Each stands on floor that was crossed, so that nothing nearer can account for it."""
    known = [(each, np.argwhere(each.crossed)) for each in stages if each.crossed.any()]
    furthest = np.quantile([cells[0, 0] for _, cells in known], 0.05) * HEIGHT / ROWS
    for index in random.integers(len(known), size=count):
        stage, cells = known[index]
        picture = resize(stage.picture, FINER * WIDTH, FINER * HEIGHT)
        surfaces = np.zeros(picture.shape[:2], np.uint8)
        rows = np.unique(cells[:, 0])
        # Most are far off, where they are hardest to see.
        for row in rows[np.sort(random.random(THINGS) ** 2 * len(rows)).astype(int)]:
            column = random.choice(cells[cells[:, 0] == row, 1]) + random.normal(0, 2)
            foot = column * WIDTH / COLUMNS, row * HEIGHT / ROWS
            colour = _colour(stage.picture, random)
            for face, shade in _faces(foot, furthest - HORIZON, random):
                corners = (FINER * face).astype(np.int32)
                cv2.fillConvexPoly(picture, corners, (shade * colour).clip(0, 255).tolist())
                cv2.fillConvexPoly(surfaces, corners, (Surface.OBSTACLE,))
        yield pasted(RenderedScene.of(picture, surfaces), stage, random)


def _colour(floor: Picture, random: Generator) -> Picture:
    """Some have the floor's own colours, which leaves only their shape to tell them by."""
    if random.random() < 0.2:
        return np.asarray(floor[random.integers(HEIGHT // 2, HEIGHT), random.integers(WIDTH)] * 1.0)
    return np.asarray(random.uniform(40, 240) * (1 - random.random() * random.random(3)))


def _faces(
    foot: tuple[float, float], horizon: float, random: Generator
) -> Iterator[tuple[Picture, float]]:
    """Of a prism whose nearest corner is in that row: each outline and its shade, far to near."""
    sides = random.choice([3, 4, 4, 4, 5, 6, 20, 20])
    ring = np.exp(1j * math.tau * (np.arange(sides) + 0.5) / sides)
    length, width = random.uniform(*SIZES, 2)
    ring = (length * ring.real + 1j * width * ring.imag) * np.exp(1j * random.uniform(0, math.tau))
    ahead = FOCAL[1] / max(foot[1] - horizon, HORIZON)
    middle = complex(ahead - ring.real.min(), (foot[0] - WIDTH / 2) / FOCAL[0] * ahead)

    def seen(spots: Picture, height: float) -> Picture:
        across, down = FOCAL[0] * spots.imag / spots.real, FOCAL[1] * (1 - height) / spots.real
        return np.column_stack([WIDTH / 2 + across, horizon + down])

    low = seen(middle + ring, 0)
    high = seen(middle + ring * min(random.uniform(0.6, 2), 1), random.uniform(*HEIGHTS))
    edges = np.roll(ring, 1) - ring
    lit = np.cos(np.angle(edges) + random.uniform(0, math.tau)).clip(0)
    shades = random.uniform(0.4, 0.8) + random.uniform(0, 0.4) * lit
    for side in np.argsort(-np.abs(middle + ring + edges / 2)):
        yield np.array([low[side - 1], low[side], high[side], high[side - 1]]), shades[side]
    yield high, 1.0
