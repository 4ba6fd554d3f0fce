"""The shapes in a room. Each can be shown by Gazebo, and hit by a ray for its label."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from system1_agent.learning.adapting.rehearsal import Surface
from system1_agent.perception.camera.images import Picture
from system1_agent.vocabulary import Mount
from system1_agent.vocabulary.rotations import rotation

Shape = Literal["box", "cylinder", "ellipsoid"]
Triple = tuple[float, float, float]
HIGHEST_STEP = 0.012  # m
_LIP = 0.004  # m that one part of a ramp may stand above the next, without being its side


@dataclass(frozen=True)
class Solid:
    shape: Shape
    centre: Triple
    size: Triple  # a cylinder's first two are equal
    yaw: float
    material: str
    pitch: float = 0.0

    def visual(self, name: str, casts_shadows: bool = True) -> str:
        x, y, z = self.size
        geometry = {
            "box": f"<size>{x} {y} {z}</size>",
            "cylinder": f"<radius>{x / 2}</radius><length>{z}</length>",
            "ellipsoid": f"<radii>{x / 2} {y / 2} {z / 2}</radii>",
        }[self.shape]
        return (
            f'<visual name="{name}"><cast_shadows>{int(casts_shadows)}</cast_shadows>'
            f"<pose>{' '.join(map(str, self.centre))} 0 {self.pitch} {self.yaw}</pose>"
            f"<geometry><{self.shape}>{geometry}</{self.shape}></geometry>"
            f"<material>{self.material}</material></visual>"
        )

    def covers(self, x: float, y: float, margin: float = 0.0) -> bool:
        """Whether the point lies over its bounding box."""
        local = np.subtract((x, y, self.centre[2]), self.centre) @ self._axes()
        return bool((np.abs(local) <= np.divide(self.size, 2) + margin).all())

    def hit(self, origin: Picture, rays: Picture) -> Picture:
        """How far each unit ray (one a column) travels to it; infinite for those that miss."""
        travelled = np.full(rays.shape[1], np.inf, np.float32)
        towards = np.subtract(self.centre, origin).astype(np.float32)
        clearance = towards @ towards - (math.hypot(*self.size) / 2) ** 2
        near = np.flatnonzero(
            towards @ rays >= (math.sqrt(clearance) if clearance > 0 else -np.inf)
        )
        if not near.size:
            return travelled
        # In its own frame, and scaled, it fits the cube from -1 to 1.
        scaled = (self._axes() / np.divide(self.size, 2)).T.astype(np.float32)
        start, direction = (scaled @ -towards)[:, None], scaled @ rays[:, near]
        round_axes = {"box": 0, "cylinder": 2, "ellipsoid": 3}[self.shape]
        with np.errstate(divide="ignore", invalid="ignore"):
            spans = [
                ((-1 - start[axis]) / direction[axis], (1 - start[axis]) / direction[axis])
                for axis in range(round_axes, 3)
            ]
            if round_axes:
                spans.append(_through_ball(start[:round_axes], direction[:round_axes]))
            enters = np.max([np.minimum(*span) for span in spans], axis=0)
            leaves = np.min([np.maximum(*span) for span in spans], axis=0)
        travelled[near] = np.where((enters <= leaves) & (enters > 0), enters, np.inf)
        return travelled

    def has_on_top(self, points: Picture) -> Picture:
        heights = self._axes()[:, 2] @ (points - np.array(self.centre)[:, None])
        return np.asarray(heights > self.size[2] / 2 - _LIP)

    def _axes(self) -> Picture:
        return np.asarray(rotation(0, self.pitch, self.yaw))


def hump(x: float, y: float, yaw: float, size: Triple, slope: float, material: str) -> list[Solid]:
    """Up, along and down again. `size` has the length of a slope and of the top, and the width."""
    (run, top, width), parts = size, []
    for side, length, z in (
        (-1, run, run * slope / 2),
        (0, top, run * slope),
        (1, run, run * slope / 2),
    ):
        along = side * (run + top) / 2
        centre = (x + along * math.cos(yaw), y + along * math.sin(yaw), z - 0.06)
        parts.append(
            Solid("box", centre, (length + 0.015, width, 0.12), yaw, material, side * slope)
        )
    return parts


def surfaces_seen(
    view: Mount,
    field_of_view: float,
    size: tuple[int, int],
    floor: Solid,
    raised: Iterable[Solid],
    ramps: Iterable[Solid] = (),
    *,
    fisheye: bool = False,
) -> Picture:
    """What each pixel shows. The floor's top is at height 0, and its sides follow the axes."""
    width, height = size
    focal = width / 2 / math.tan(field_of_view / 2)
    rows, columns = np.indices((height, width), np.float32).reshape(2, -1) + 0.5
    rays = np.stack([np.full_like(rows, focal), width / 2 - columns, height / 2 - rows])
    if fisheye:
        off_axis = np.hypot(rays[1], rays[2])
        rays[0] = off_axis / np.tan(off_axis * field_of_view / width)
    rays = rotation(view.roll, view.pitch, view.yaw) @ (rays / np.linalg.norm(rays, axis=0))
    rays, origin = rays.astype(np.float32), np.array([view.x, view.y, view.z])
    to_floor = view.z / np.maximum(-rays[2], 1e-6)
    on_floor = (np.abs(view.x - floor.centre[0] + to_floor * rays[0]) < floor.size[0] / 2) & (
        np.abs(view.y - floor.centre[1] + to_floor * rays[1]) < floor.size[1] / 2
    )
    surfaces = np.where(on_floor, Surface.FLOOR, Surface.DROP).astype(np.uint8)
    surfaces[rays[2] >= 0] = Surface.OBSTACLE
    for ramp in ramps:
        travelled = ramp.hit(origin, rays)
        met = np.flatnonzero(travelled < to_floor)
        points = origin[:, None] + rays[:, met] * travelled[met]
        is_side = ~ramp.has_on_top(points) & (points[2] > HIGHEST_STEP)
        surfaces[met] = np.where(is_side, Surface.OBSTACLE, Surface.FLOOR)
        to_floor[met] = travelled[met]
    for solid in raised:
        surfaces[solid.hit(origin, rays) <= to_floor + 1e-3] = Surface.OBSTACLE
    return surfaces.reshape(height, width)


def _through_ball(start: Picture, direction: Picture) -> tuple[Picture, Picture]:
    a, b = (direction * direction).sum(0), (start * direction).sum(0)
    root = np.sqrt(b * b - a * ((start * start).sum() - 1))
    return (-b - root) / a, (-b + root) / a
