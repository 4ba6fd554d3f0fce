"""A stereo depth camera, with its noise, its holes and its flying pixels, and the cloud of one."""

from __future__ import annotations

import struct
from typing import Any

import cv2
import numpy as np

from ...perception.depth.images import rays
from ...perception.lens import Lens
from ...vocabulary import CloudReading, ImageReading, Reading
from ..scene import SEEN
from .hardware import Depth
from .sensors import RenderedSensor, rays_sdf

CLOUD_ANGLE = 1.2  # rad
FARTHEST = 10.0  # m


class SimulatedDepthCamera(RenderedSensor[Depth]):
    """Made of a lidar with many rows.

    Gazebo's own depth camera sees glass, and crashes the server when its robot is replaced.
    """

    section = "depth"

    def _prepare(self) -> None:
        spec, angle = self.spec, getattr(self._settings, "field_of_view", CLOUD_ANGLE)
        size = spec.width, spec.height
        self._rays = rays(Lens.of_angle(angle, *size), *size, 0)
        _, left, up = self._rays.reshape(3, spec.height, spec.width)
        self._lengths = np.sqrt(1 + left**2 + up**2)
        angles = np.arctan(left), np.arctan2(up, np.hypot(1, left))
        halves = [float(each.max()) for each in angles]
        self._axes = list(zip(size, halves, strict=True))
        self._beams = [
            (each / half + 1) / 2 * (count - 1)
            for each, (count, half) in zip(angles, self._axes, strict=True)
        ]

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        pixels = np.nan_to_num(self._depths(message) * 1000).astype("<u2")
        if self._settings.is_compressed:
            data = struct.pack("<iff", 0, 0, 0) + cv2.imencode(".png", pixels)[1].tobytes()
            return ImageReading(self.name, stamp, data, "16UC1; compressedDepth", compressed=True)
        size = pixels.shape[1], pixels.shape[0], pixels.strides[0]
        return ImageReading(self.name, stamp, pixels.tobytes(), "16UC1", *size)

    def _depths(self, message: Any) -> Any:
        spec, random = self.spec, self._random
        ranges = np.array(message.ranges, np.float32).reshape(spec.height, spec.width)
        # Between the beams, the inverse of a plane's range is all but linear.
        columns, rows = self._beams
        inverse = cv2.remap(1 / ranges, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        true = 1 / np.maximum(inverse * self._lengths, 1e-3)
        true = np.where((true > spec.min_range) & (true < FARTHEST), true, np.nan)
        depths = true + spec.noise * true**2 * random.standard_normal(true.shape, np.float32)
        chance = random.random(true.shape)
        is_flying = chance > 1 - spec.flying
        depths[is_flying] = random.uniform(spec.min_range, 4.0, is_flying.sum())
        depths[chance < spec.holes] = np.nan
        return depths

    def _details(self) -> str:
        return rays_sdf(self._axes, FARTHEST, SEEN, least=0.01)


class SimulatedCloud(SimulatedDepthCamera):
    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        return CloudReading(self.name, stamp, (self._rays * self._depths(message).ravel()).T)
