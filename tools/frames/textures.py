"""Random colours and patterns for floors, walls and things."""

from __future__ import annotations

import colorsys
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from system1_agent.perception.camera.images import Picture

Colour = tuple[float, float, float]


def random_colour(random: Generator, vivid: float = 0.5) -> Colour:
    saturation = random.uniform(0.3, 0.95) if random.random() < vivid else random.uniform(0, 0.35)
    hue = random.uniform(0.03, 0.14) if random.random() < 0.3 else random.random()
    return colorsys.hsv_to_rgb(hue, saturation, random.uniform(0.1, 1.0))


def random_texture(random: Generator, size: int, vivid: float = 0.5) -> Picture:
    """Two colours mixed by a pattern, under some grain."""
    first = np.array(random_colour(random, vivid), np.float32)
    second = first * random.uniform(0.45, 0.9)
    if random.random() < 0.3:
        second = np.array(random_colour(random, vivid))
    pattern = _PATTERNS[random.integers(len(_PATTERNS))](random, size)[..., None]
    grain = 1 + random.uniform(0, 0.3) * (
        _noise(random, size, size // random.choice([1, 2, 6])) - 0.5
    )
    mixed = (first + pattern * (second - first).astype(np.float32)) * grain[..., None]
    texture: Picture = (255 * mixed).clip(0, 255).astype(np.uint8)
    return texture


def _noise(random: Generator, size: int, across: int, along: int = 0) -> Picture:
    values = random.random((max(2, along or across), max(2, across)), np.float32)
    return cv2.resize(values, (size, size), interpolation=cv2.INTER_CUBIC)


def _clouds(random: Generator, size: int) -> Picture:
    coarsest = int(random.integers(3, size // 12))
    octaves = [_noise(random, size, coarsest * 2**octave) for octave in range(3)]
    clouds: Picture = (np.mean(octaves, axis=0) - 0.5) * random.uniform(1, 4) + 0.5
    return clouds.clip(0, 1)


def _speckles(random: Generator, size: int) -> Picture:
    noise = _noise(random, size, size // int(random.integers(2, 14)))
    return (noise > random.uniform(0.5, 0.9)).astype(np.float32)


def _slabs(random: Generator, size: int, length: int) -> Picture:
    """Tiles or planks, each a shade of its own, with joints between."""
    side = int(random.integers(size // 50 + 4, size // 8))
    rows, columns = np.indices((size, size))
    if length > 1:
        columns = columns + random.integers(0, side * length, size)[rows // side]
    shades = random.random((size, size), np.float32) * random.uniform(0, 0.8)
    slabs = shades[rows // side, columns // (side * length)]
    joint = random.integers(0, 4)
    slabs[(rows % side < joint) | (columns % (side * length) < joint)] = random.uniform(0.8, 1.8)
    pattern: Picture = slabs + 0.3 * (_noise(random, size, size // 40, size // 3) - 0.5) * (
        length > 1
    )
    return pattern


def _tiles(random: Generator, size: int) -> Picture:
    return _slabs(random, size, 1)


def _planks(random: Generator, size: int) -> Picture:
    return _slabs(random, size, int(random.integers(2, 10)))


def _checks(random: Generator, size: int) -> Picture:
    rows, columns = np.indices((size, size)) // random.integers(size // 80 + 3, size // 7)
    pattern: Picture = ((rows + columns * (random.random() < 0.65)) % 2).astype(np.float32)
    return pattern


def _scribbles(random: Generator, size: int) -> Picture:
    canvas = np.zeros((size, size), np.float32)
    for _ in range(random.integers(10, 90)):
        x, y, dx, dy = (int(value) for value in random.integers(0, size, 4))
        shade, pen = random.uniform(0.4, 1), int(random.integers(1, size // 80 + 3))
        if random.random() < 0.5:
            cv2.line(canvas, (x, y), (x + dx // 2 - size // 4, y + dy // 2 - size // 4), shade, pen)
        else:
            cv2.circle(canvas, (x, y), dx // 16, shade, pen if random.random() < 0.5 else -1)
    return canvas


_PATTERNS: list[Callable[[Generator, int], Picture]] = [
    _clouds,
    _clouds,
    _speckles,
    _tiles,
    _tiles,
    _planks,
    _planks,
    _checks,
    _scribbles,
]
