"""Where on the floor each part of the picture lies, from the mount and the lens."""

from __future__ import annotations

import math

import numpy as np

from ...vocabulary import InputError, Mount, rotations, wrap
from .images import Picture
from .settings import CameraSettings

SECTORS = 12
_SAMPLED_ROWS = 128


class View:
    """For pictures of one size. Sectors run from the picture's left to its right."""

    def __init__(self, settings: CameraSettings, mount: Mount, width: int, height: int) -> None:
        self._fisheye = settings.lens == "fisheye"
        self._mount, self.sight, self.yaw = mount, settings.sight, mount.yaw
        extent = (lambda angle: angle) if self._fisheye else math.tan
        across = extent(settings.field_of_view / 2)
        tall = settings.vertical_field_of_view
        down = extent(tall / 2) if tall else across * height / width
        # A camera on its side or its head has its pictures turned upright for the model.
        self.quarter_turns = round(mount.roll / (math.pi / 2))
        self._across, self._down = (down, across) if self.quarter_turns % 2 else (across, down)
        self._axes = rotations.rotation(
            mount.roll - self.quarter_turns * math.pi / 2, mount.pitch, 0.0
        )

        ahead = self._on_floor(np.zeros(1), np.linspace(1, -1, _SAMPLED_ROWS))[0][:, 0]
        if ahead[0] >= self.sight:
            raise InputError(f"its mount shows no floor within {self.sight:g} m: check the pitch")
        # A column's bearing hardly changes along it, so each keeps that of half the sight.
        halfway = 1 - 2 * np.argmin(np.abs(ahead - self.sight / 2)) / (_SAMPLED_ROWS - 1)
        edges = self._on_floor(np.linspace(-1, 1, SECTORS + 1), np.array([halfway]))[1][0]
        self.bearings = [wrap(mount.yaw + middle) for middle in (edges[:-1] + edges[1:]) / 2]
        self.widths: list[float] = (edges[:-1] - edges[1:]).tolist()
        self.lens = complex(mount.x, mount.y)
        self._distances: dict[int, Picture] = {}
        self._cells: dict[tuple[int, int], tuple[Picture, Picture]] = {}

    def upright(self, picture: Picture) -> Picture:
        return np.ascontiguousarray(np.rot90(picture, -self.quarter_turns))

    def distances(self, rows: int) -> Picture:
        """Of the edges of that many rows, from the bottom up, for each sector."""
        if rows not in self._distances:
            middles = (np.arange(SECTORS) + 0.5) * 2 / SECTORS - 1
            self._distances[rows] = self._on_floor(middles, np.linspace(1, -1, rows + 1))[0]
        return self._distances[rows]

    def points(self, rows: int, columns: int) -> Picture:
        """The middles of a grid's cells, from the top left, as x + iy in the robot's frame."""
        right, down = ((np.arange(count) + 0.5) * 2 / count - 1 for count in (columns, rows))
        distances, bearings = self._on_floor(right, down)
        return np.asarray(self.lens + distances * np.exp(1j * (bearings + self._mount.yaw)))

    def cells(self, rows: int, columns: int) -> tuple[Picture, Picture]:
        """Those points, and how far each is from below the lens."""
        if (rows, columns) not in self._cells:
            points = self.points(rows, columns)
            self._cells[rows, columns] = points, np.abs(points - self.lens)
        return self._cells[rows, columns]

    def places(self, ahead: Picture, left: Picture) -> tuple[Picture, Picture]:
        """How far right and down in the picture, from -1 to 1 if in it, these spots of floor lie.

        They are given in metres from below the lens, along and across the camera's heading.
        """
        rays = np.stack([ahead, left, np.full_like(ahead, -self._mount.z)])
        forward, aside, up = np.tensordot(self._axes.T, rays, 1)
        if self._fisheye:
            off_axis = np.maximum(np.hypot(aside, up), 1e-9)
            scale = np.arctan2(off_axis, forward) / off_axis
        else:
            scale = 1 / np.maximum(forward, 1e-6)
        return -aside * scale / self._across, -up * scale / self._down

    def _on_floor(self, right: Picture, down: Picture) -> tuple[Picture, Picture]:
        """Distances and bearings for a grid of places in the picture, each from -1 to 1."""
        left, up = np.meshgrid(-right * self._across, -down * self._down)
        forward = np.ones_like(left)
        if self._fisheye:
            angle = np.hypot(left, up)
            shrink = np.sinc(angle / math.pi)
            forward, left, up = np.cos(angle), left * shrink, up * shrink
        x, y, z = np.tensordot(self._axes, np.stack([forward, left, up]), 1)
        return self._mount.z * np.hypot(x, y) / np.maximum(-z, 1e-6), np.arctan2(y, x)
