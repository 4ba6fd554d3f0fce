"""Floors of kinds that neither the training rooms nor the test track have. Sizes are in metres."""

from __future__ import annotations

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from system1_agent.perception.camera.images import Picture

PIXELS = 1536


def floor_texture(name: str, size: float, random: Generator) -> Picture:
    """A square of that size, with some grain."""
    rows, columns = np.indices((PIXELS, PIXELS), np.float32) * np.float32(size / PIXELS)
    grain = cv2.resize(random.normal(1, 0.04, (PIXELS // 3, PIXELS // 3)), (PIXELS, PIXELS))
    colours = FLOORS[name](random, columns + 1j * rows) * grain[..., None]
    return np.asarray(colours.clip(0, 255), np.uint8)


def _cubes(random: Generator, points: Picture) -> Picture:
    """Tumbling blocks: rhombi in three shades, which are laid to look like cubes."""
    across = 0.26
    cell = complex(across, across * math.sqrt(3))

    def from_centre(shifted: Picture) -> Picture:
        return np.asarray(shifted.real % cell.real + 1j * (shifted.imag % cell.imag) - cell / 2)

    one, other = from_centre(points), from_centre(points + cell / 2)
    offsets = np.where(np.abs(one) < np.abs(other), one, other)
    faces = ((np.angle(offsets) - math.pi / 6) % math.tau * 3 / math.tau).astype(int) % 3
    return np.asarray(np.take([(235, 228, 210), (150, 105, 70), (45, 38, 36)], faces, 0))


def _paving(random: Generator, points: Picture) -> Picture:
    """Crazy paving: flagstones of every shape and several colours, with wide dark joints."""
    seeds = np.ones(points.shape, np.uint8)
    count = int((points.real.max() / 0.22) ** 2)
    seeds[tuple(random.integers(0, PIXELS, (2, count)))] = 0
    _, stones = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5)
    palette = np.array([(190, 95, 60), (215, 190, 130), (90, 110, 130), (225, 220, 210)])
    shades = palette[random.integers(0, 4, count + 1)] * random.uniform(0.8, 1, (count + 1, 1))
    joints = cv2.morphologyEx(stones.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((5, 5))) > 0
    return np.where(joints[..., None], 35, shades[stones])


def _pebbles(random: Generator, points: Picture) -> Picture:
    """A vinyl printed with large pebbles, light above and dark below as if they stood out."""
    size = float(points.real.max())
    colours = np.full((*points.shape, 3), (70.0, 62.0, 55.0))
    for _ in range(int((size / 0.11) ** 2)):
        radius = random.uniform(0.04, 0.09)
        reach = round(radius / size * PIXELS)
        row, column = random.integers(0, PIXELS, 2)
        near = np.s_[max(row - reach, 0) : row + reach, max(column - reach, 0) : column + reach]
        off = np.abs(points[near] - points[row, column]) / radius
        shade = random.uniform(110, 240) * random.uniform(0.8, 1, 3)
        colours[near][off < 1] = shade * np.sqrt(1 - 0.9 * off[off < 1, None] ** 2)
    return colours


def _play_mat(random: Generator, points: Picture) -> Picture:
    """Foam tiles in bold colours, each with a disc of another colour let into it."""
    across = 0.3
    palette = np.array([(220, 40, 40), (30, 70, 200), (245, 210, 40), (30, 150, 70), (25, 25, 30)])
    count = int(points.real.max() / across) + 1
    tiles, steps = random.integers(0, 5, (count, count)), random.integers(1, 5, (count, count))
    at = (points.imag / across).astype(int), (points.real / across).astype(int)
    inside = np.hypot(points.real % across - across / 2, points.imag % across - across / 2) < 0.08
    return np.asarray(palette[(tiles[at] + inside * steps[at]) % 5])


FLOORS: dict[str, Callable[[Generator, Picture], Picture]] = {
    "cubes": _cubes,
    "paving": _paving,
    "pebbles": _pebbles,
    "play_mat": _play_mat,
}
