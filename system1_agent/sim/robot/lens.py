"""Makes a fisheye's or a squeezed picture out of the pinhole picture that Gazebo renders."""

import math

import cv2
import numpy as np

from ...perception.camera.settings import CameraSettings

WIDEST = 1.35  # rad off the axis; a fisheye's corners are dark beyond it
MOST_PIXELS = 1920


class SimulatedLens:
    """`field_of_view`, `width` and `height` are those of the picture to render."""

    def __init__(self, settings: CameraSettings, width: int, height: int) -> None:
        self.field_of_view, self.width, self.height = settings.field_of_view, width, height
        self._sources: list[np.ndarray] = []
        is_fisheye, tall = settings.lens == "fisheye", settings.vertical_field_of_view
        if not (is_fisheye or tall):
            return
        extent = (lambda angle: angle) if is_fisheye else math.tan
        across = extent(settings.field_of_view / 2)
        down = extent(tall / 2) if tall else across * height / width
        plane = _middles(width) * across + 1j * _middles(height)[:, None] * down
        is_lit = np.full(plane.shape, True)
        if is_fisheye:
            angle = np.abs(plane).clip(1e-9)
            plane, is_lit = plane / angle * np.tan(angle.clip(max=WIDEST)), angle <= WIDEST
        reach_x, reach_y = np.abs(plane.real).max() * 1.02, np.abs(plane.imag).max() * 1.02
        focus = min(width / across, MOST_PIXELS / max(reach_x, reach_y)) / 2
        self.width, self.height = math.ceil(2 * focus * reach_x), math.ceil(2 * focus * reach_y)
        self.field_of_view = 2 * math.atan(self.width / 2 / focus)
        sources = plane * focus + complex(self.width - 1, self.height - 1) / 2
        sources[~is_lit] = -10
        self._sources = [sources.real.astype(np.float32), sources.imag.astype(np.float32)]

    def bend(self, rendered: np.ndarray) -> np.ndarray:
        if not self._sources:
            return rendered
        return cv2.remap(rendered, self._sources[0], self._sources[1], cv2.INTER_LINEAR)


def _middles(count: int) -> np.ndarray:
    return (np.arange(count) + 0.5) * 2 / count - 1
