"""A room full of what a robot can pass but a camera may fear, seen on the way over or through it.

Low things and open edges stand among those, so that the model cannot learn to fear nothing.
"""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .materials import Materials
from .rooms import Room
from .solids import Shape, Solid, Triple, hump

CLEAR_OF_THE_ROBOT = 0.45  # m, above which a thing only casts a shadow


class Way(NamedTuple):
    """A straight drive over something. Places are x + iy."""

    middle: complex
    yaw: float
    length: float  # of what is crossed
    leeway: float  # m to each side

    def at(self, ahead: float, left: float = 0.0) -> complex:
        return self.middle + complex(ahead, left) * cmath.rect(1, self.yaw)


class Passage(Room):
    _ASTRAY, _STEEPEST = 0.15, 0.2

    def __init__(self, random: Generator, materials: Materials, x: float, sun: complex) -> None:
        """`sun` is how far a shadow falls from below a thing, for each metre of its height."""
        self._sun = sun
        self.ways: dict[str, list[Way]] = {}
        super().__init__(random, materials, x, is_ledge=False)

    def _furnish(self, is_hall: bool) -> None:
        self._is_lit_inside = self._random.random() < 0.7  # or theirs would swallow the others
        self.ways = {
            "ramp": [self._slope()],
            "shadow": [self._shadow() for _ in range(3)],
            "flat": [self._mat(), self._mat(), self._tape()],
            "wall": [self._door(), self._wall()],
        }
        self._rugs += [(way.middle.real, way.middle.imag) for way in self.ways["flat"]]
        for _ in range(self._random.integers(2, 6)):
            self._add_thing()
        for _ in range(self._random.integers(0, 5)):
            self._add_mark()
        beside = [*self.ways["shadow"], *self.ways["flat"]]
        self.ways["low"] = [self._low_thing(beside[at]) for at in self._random.choice(6, 3, False)]
        # What a ramp has all but buried would be labelled as an obstacle that nobody could see.
        self.things = [each for each in self.things if not self._is_buried(each)]

    def _is_buried(self, thing: Solid) -> bool:
        x, y, z = thing.centre
        return 0 < self._ground_at(x, y) > z + thing.size[2] / 2 - 0.02

    def _random_spot(self) -> tuple[float, float, float]:
        random = self._random
        shares = {"shadow": 0.27, "ramp": 0.22, "flat": 0.14, "wall": 0.11, "low": 0.13, "": 0.13}
        if not (kind := random.choice(list(shares), p=list(shares.values()))):
            return super()._random_spot()
        way = self.ways[kind][random.integers(len(self.ways[kind]))]
        if kind != "low" and random.random() < 0.5:
            way = way._replace(yaw=way.yaw + math.pi)
        before = random.triangular(0.12, 0.25, 1.0)
        ahead = random.uniform(0, way.length) * (random.random() < 0.6) - way.length / 2 - before
        spot = way.at(ahead, random.uniform(-1, 1) * way.leeway)
        return spot.real, spot.imag, way.yaw

    def _way(self, length: float, leeway: float, margin: float) -> Way:
        """Half of them run along the walls, as most things in a house do."""
        random = self._random
        yaw = random.integers(4) * math.pi / 2 + random.uniform(-1, 1) * (random.random() < 0.5)
        return Way(complex(*self._somewhere(margin)), yaw, length, leeway)

    def _slope(self) -> Way:
        random, materials = self._random, self._materials
        slope = random.uniform(0.03, self._STEEPEST)
        run = min(random.uniform(0.3, 1.1), 0.12 / slope)
        top, width = random.uniform(0.15, 0.9), random.uniform(0.7, 2.2)
        shrink = min(1.0, self._half.min() / math.hypot(run + top / 2, width / 2))
        run, top, width = shrink * run, shrink * top, shrink * width
        way = self._way(2 * run + top, width / 4, math.hypot(run + top / 2, width / 2))
        material = materials.rug(plain=0.4) if random.random() < 0.85 else self.floor.material
        x, y = way.middle.real, way.middle.imag
        self.ramps += hump(x, y, way.yaw, (run, top, width), slope, material)
        return way

    def _shadow(self) -> Way:
        """Of a board, of slats, of a window's bars, of a round table, or of leaves."""
        random = self._random
        length, width = random.uniform(0.15, 1.3), random.uniform(0.3, 2.5)
        way, height = self._way(length, width / 3, 0.6), random.uniform(CLEAR_OF_THE_ROBOT, 2.2)
        above = way._replace(
            middle=way.middle - height * self._sun, yaw=way.yaw + random.normal(0, 0.3)
        )
        material = self._materials.plain(0.3)

        def cast(shape: Shape, ahead: float, left: float, long: float, wide: float) -> None:
            self.things.append(
                _solid(shape, above, ahead, left, height, (long, wide, 0.02), material)
            )

        kind = random.choice(
            ["board", "slats", "bars", "round", "leaves"], p=[0.3, 0.3, 0.15, 0.1, 0.15]
        )
        if kind == "board":
            cast("box", 0, 0, length, width)
        elif kind == "round":
            cast("ellipsoid", 0, 0, length, width / 2)
        elif kind == "leaves":
            for ahead, left in random.uniform(-0.5, 0.5, (8, 2)):
                cast("ellipsoid", ahead * length, left * width / 2, *random.uniform(0.05, 0.35, 2))
        else:
            count, filled = int(random.integers(2, 7)), random.uniform(0.2, 0.7)
            for share in np.linspace(-0.5, 0.5, count):
                cast("box", share * length, 0, filled * length / (count - 1), width)
                if kind == "bars":
                    cast("box", 0, share * width, length, filled * length / count)
        return way._replace(yaw=way.yaw + random.uniform(-1.6, 1.6) * (random.random() < 0.3))

    def _mat(self) -> Way:
        """A rug, which may have a border or stripes."""
        random, materials = self._random, self._materials
        length, width = np.minimum(random.uniform(0.4, 1.8, 2), self._half.min() * 1.2)
        way = self._way(length, width / 3, math.hypot(length, width) / 2)
        top = random.uniform(0.001, 0.009)
        self._lay(way, 0, 0, (length, width, top), materials.rug(plain=0.4))
        other, kind = materials.rug(plain=0.6), random.random()
        if kind < 0.3:
            border = random.uniform(0.06, 0.25)
            self._lay(way, 0, 0, (length - border, width - border, top), other)
        elif kind < 0.5:
            count = int(random.integers(2, 7))
            for share in (np.arange(count) + 0.5) / count - 0.5:
                self._lay(way, share * length, 0, (length / count / 2, width, top), other)
        return way

    def _tape(self) -> Way:
        """Lines across the way, or along it."""
        random, material = self._random, self._materials.thing(0.85)
        count, gap = int(random.integers(1, 5)), random.uniform(0.1, 0.4)
        size = (random.uniform(0.015, 0.1), random.uniform(0.5, 2.0), 0.001)
        way = self._way(count * gap, 0.3, math.hypot(count * gap, size[1]) / 2)
        for number in range(count):
            self._lay(way, (number - (count - 1) / 2) * gap, 0, size, material)
        return way._replace(yaw=way.yaw + random.uniform(-1.6, 1.6) * (random.random() < 0.5))

    def _door(self) -> Way:
        """Two walls with a frame between them, and often a strip or another floor in the gap."""
        random, materials = self._random, self._materials
        gap, thick, height = (
            random.uniform(0.4, 0.9),
            random.uniform(0.04, 0.2),
            random.uniform(0.4, 2),
        )
        way, length = self._way(0.3, gap / 2 - 0.12, 0.9), random.uniform(0.3, 0.8)
        paint, frame = materials.thing(0.65, vivid=0.25), materials.thing(0.8, vivid=0.3)
        for side in (-1, 1):
            for left, size, material in (
                ((gap + length) / 2, (thick, length, height), paint),
                (gap / 2 + 0.025, (thick + 0.03, 0.06, height), frame),
            ):
                self.things.append(_solid("box", way, 0, side * left, height / 2, size, material))
        if (kind := random.random()) < 0.3:
            self._lay(way, 0, 0, (thick, gap, random.uniform(0.002, 0.01)), frame)
        elif kind < 0.5:
            self._lay(way, 0.35, 0, (0.7, gap + 0.2, 0.001), materials.rug())
        return way

    def _wall(self) -> Way:
        """One that the way runs close beside."""
        random = self._random
        size = (random.uniform(1, 2.2), 0.08, random.uniform(0.3, 1.5))
        way, left = self._way(size[0], 0.06, size[0] / 2 + 0.3), random.uniform(0.2, 0.4)
        paint = self._materials.thing(0.65, vivid=0.25)
        self.things.append(_solid("box", way, 0, left, size[2] / 2, size, paint))
        return way

    def _low_thing(self, near: Way) -> Way:
        random = self._random
        middle = near.at(
            random.uniform(-0.8, 0.8) * near.length, random.uniform(-1, 1) * near.leeway
        )
        x, y = np.clip((middle.real - self._x, middle.imag), 0.2 - self._half, self._half - 0.2)
        way = Way(complex(self._x + x, y), random.uniform(-math.pi, math.pi), 0.0, 0.12)
        (length, width), height = random.uniform(0.05, 0.35, 2), random.uniform(0.02, 0.07)
        shape: Shape = "box" if random.random() < 0.7 else "cylinder"
        size = (length, width if shape == "box" else length, height)
        turned, material = way._replace(yaw=random.uniform(0, math.pi)), self._materials.thing(0.7)
        self.things.append(_solid(shape, turned, 0, 0, height / 2, size, material))
        return way._replace(middle=way.at(-length / 2))

    def _lay(self, way: Way, ahead: float, left: float, size: Triple, material: str) -> None:
        z = 0.00004 * len(self.marks) + size[2] / 2  # or two that overlap would flicker
        self.marks.append(_solid("box", way, ahead, left, z, size, material))


def _solid(
    shape: Shape, way: Way, ahead: float, left: float, z: float, size: Triple, material: str
) -> Solid:
    centre = way.at(ahead, left)
    return Solid(shape, (centre.real, centre.imag, z), size, way.yaw, material)
