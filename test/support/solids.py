"""Depth images and clouds of boxes and ramps, by casting rays, for the robots of `flat_world`."""

import cmath
import math
from dataclasses import dataclass, field

import numpy as np

from system1_agent.vocabulary import CloudReading, ImageReading
from system1_agent.vocabulary.rotations import rotation

from .flat_world import Sensor

FAR = 1e3


@dataclass(eq=False)
class Box:
    x: tuple
    y: tuple = (-FAR, FAR)
    z: tuple = (0.0, 1.0)
    slope: float = 0.0  # by which it rises along x
    is_black: bool = False

    def distances(self, origin, directions):
        shear = np.array([[1, 0, 0], [0, 1, 0], [-self.slope, 0, 1]])
        start = shear @ (origin - (self.x[0], 0, 0)) + (self.x[0], 0, 0)
        with np.errstate(all="ignore"):
            ends = (np.array([self.x, self.y, self.z]).T - start)[:, :, None] / (shear @ directions)
        enters, leaves = ends.min(axis=0).max(axis=0), ends.max(axis=0).min(axis=0)
        return np.where((enters > 0) & (enters <= leaves), enters, np.inf)


def floor_to(x=FAR):
    return Box((-FAR, x), z=(-1.0, 0.0))


def stairs(x):
    steps = [Box((x, x + 0.28 * n), z=(-2.0, -0.17 * n)) for n in (1, 2, 3)]
    return [floor_to(x), *steps, Box((x, FAR), z=(-2.0, -0.68))]


@dataclass(kw_only=True)
class Depth(Sensor):
    z: float = 0.2
    period: float = 0.1
    late: float = 0.075
    pitch: float = 0.15
    true_pitch: float | None = None
    roll: float = 0.0  # which its robot file does not know of
    width: int = 160
    height: int = 120
    angle: float = 1.2
    boxes: list = field(default_factory=lambda: [floor_to()])
    noise: float = 0.004
    holes: float = 0.05
    flying: float = 0.005
    kind: str = "depth"
    least: float = 0.15
    deck: Box | None = None  # of the robot itself

    def settings(self, name):
        own = {"field_of_view": self.angle} if self.kind == "depth" else {}
        return {**self.described(name, self.kind, pitch=self.pitch), **own}

    @property
    def rays(self):
        size = 2 * math.tan(self.angle / 2) / self.width
        left, up = (size * ((n - 1) / 2 - np.arange(n)) for n in (self.width, self.height))
        return np.array(np.broadcast_arrays(1.0, left, up[:, None])).reshape(3, -1)

    def depths(self, at=0j, yaw=0.0, seed=0, more=()):
        """Along its axis, in m, and NaN where it gets none."""
        place, boxes = at + complex(self.x, self.y) * cmath.rect(1, yaw), [*self.boxes, *more]
        pitch = self.pitch if self.true_pitch is None else self.true_pitch
        directions = rotation(self.roll, pitch, yaw + self.yaw) @ self.rays
        origin = np.array([place.real, place.imag, self.z])
        hits = np.array([box.distances(origin, directions) for box in boxes])
        if self.deck:
            mount, rays = (
                np.array([self.x, self.y, self.z]),
                rotation(0, pitch, self.yaw) @ self.rays,
            )
            hits, boxes = np.vstack([hits, self.deck.distances(mount, rays)]), [*boxes, self.deck]
        true, random = hits.min(axis=0), np.random.default_rng(seed)
        is_black = np.array([box.is_black for box in boxes])[hits.argmin(axis=0)]
        true[is_black | (true > 8) | (true < self.least)] = np.nan
        depths, chance = (
            true + self.noise * true**2 * random.normal(size=len(true)),
            random.random(len(true)),
        )
        depths = np.where(chance > 1 - self.flying, random.uniform(0.2, 4, len(true)), depths)
        return np.where(chance < self.holes, np.nan, depths)

    def reading(self, name, stamp, depths):
        if self.kind == "cloud":
            return CloudReading(name, stamp, (self.rays * depths).T.astype(np.float32))
        pixels = np.nan_to_num(depths * 1000).astype("<u2").tobytes()
        return ImageReading(name, stamp, pixels, "16UC1", self.width, self.height)

    def read(self, name, world, stamp):
        posts = [
            Box(*((c - p.radius, c + p.radius) for c in (p.at.real, p.at.imag)), (0, p.height))
            for p in world.posts
        ]
        seed = world.random.getrandbits(32)
        return self.reading(name, stamp, self.depths(world.position, world.yaw, seed, posts))
