"""A stereo depth camera, with its noise, its holes and its flying pixels, and the cloud of one."""

from __future__ import annotations

import struct
from typing import Any

import cv2
import numpy as np

from ...perception.depth.images import rays
from ...perception.lens import Lens
from ...vocabulary import CloudReading, ImageReading, Reading
from ..gazebo import gz
from ..scene import SEEN
from .hardware import Timing
from .sensors import SimulatedSensor

CLOUD_ANGLE = 1.2  # rad
FARTHEST = 10.0  # m


class SimulatedDepthCamera(SimulatedSensor):
    """Made of a lidar with many rows.

    Gazebo's own depth camera sees glass, and crashes the server when its robot is replaced.
    """

    kind, message = "gpu_lidar", gz("msgs.laserscan_pb2").LaserScan

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        own, angle = self._hardware.depth, getattr(self._settings, "field_of_view", CLOUD_ANGLE)
        size = own.width, own.height
        self._rays = rays(Lens.of_angle(angle, *size), *size, 0)
        _, left, up = self._rays.reshape(3, own.height, own.width)
        self._lengths = np.sqrt(1 + left**2 + up**2)
        angles = np.arctan(left), np.arctan2(up, np.hypot(1, left))
        self._halves = [float(each.max()) for each in angles]
        self._beams = [
            (each / half + 1) / 2 * (count - 1)
            for each, half, count in zip(angles, self._halves, size, strict=True)
        ]

    @property
    def timing(self) -> Timing:
        return self._hardware.depth

    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        pixels = np.nan_to_num(self._depths(message) * 1000).astype("<u2")
        if self._settings.is_compressed:
            data = struct.pack("<iff", 0, 0, 0) + cv2.imencode(".png", pixels)[1].tobytes()
            return ImageReading(self.name, stamp, data, "16UC1; compressedDepth", compressed=True)
        size = pixels.shape[1], pixels.shape[0], pixels.strides[0]
        return ImageReading(self.name, stamp, pixels.tobytes(), "16UC1", *size)

    def _depths(self, message: Any) -> Any:
        own, random = self._hardware.depth, self._random
        ranges = np.array(message.ranges, np.float32).reshape(own.height, own.width)
        # Between the beams, the inverse of a plane's range is all but linear.
        columns, rows = self._beams
        inverse = cv2.remap(1 / ranges, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        true = 1 / np.maximum(inverse * self._lengths, 1e-3)
        true = np.where((true > own.min_range) & (true < FARTHEST), true, np.nan)
        depths = true + own.noise * true**2 * random.standard_normal(true.shape, np.float32)
        chance = random.random(true.shape)
        is_flying = chance > 1 - own.flying
        depths[is_flying] = random.uniform(own.min_range, 4.0, is_flying.sum())
        depths[chance < own.holes] = np.nan
        return depths

    def _details(self) -> str:
        own = self._hardware.depth
        axes = zip(("horizontal", "vertical"), (own.width, own.height), self._halves, strict=True)
        scan = "".join(
            f"<{axis}><samples>{count}</samples>"
            f"<min_angle>{-half}</min_angle><max_angle>{half}</max_angle></{axis}>"
            for axis, count, half in axes
        )
        return (
            f"<lidar><scan>{scan}</scan><range><min>0.01</min><max>{FARTHEST}</max></range>"
            f"<visibility_mask>{SEEN}</visibility_mask></lidar>"
        )


class SimulatedCloud(SimulatedDepthCamera):
    def read(self, message: Any, stamp: float, speed: float) -> Reading:
        return CloudReading(self.name, stamp, (self._rays * self._depths(message).ravel()).T)
