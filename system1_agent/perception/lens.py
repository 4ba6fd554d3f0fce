"""The lens that a CameraInfo message describes."""

import math
from typing import Any, NamedTuple

import numpy as np

CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
_FISHEYES = ("equidistant", "fisheye", "kannala_brandt")


class Lens(NamedTuple):
    """A pinhole, in shares of the picture's width and height, so that it suits any resolution."""

    focal_x: float
    focal_y: float
    centre_x: float = 0.5
    centre_y: float = 0.5

    @property
    def field_of_view(self) -> float:
        """From left to right, within what a robot file may hold."""
        return round(min(max(2 * math.atan(0.5 / self.focal_x), 0.11), 3.0), 2)

    @classmethod
    def of_angle(cls, field_of_view: float, width: int, height: int) -> "Lens":
        focal = 0.5 / math.tan(field_of_view / 2)
        return cls(focal, focal * width / height)

    @classmethod
    def of_info(cls, info: Any) -> "Lens | None":
        """None for a camera that is not calibrated."""
        k = [float(each) for each in (info.k if hasattr(info, "k") else info.K)]
        if not (info.width and info.height and min(k[0], k[4]) > 1 and math.isfinite(sum(k))):
            return None
        left, top, width, height = _window(info)
        centre = (k[2] - left + 0.5) / width, (k[5] - top + 0.5) / height
        return cls(k[0] / width, k[4] / height, *centre)


def _window(info: Any) -> tuple[int, int, int, int]:
    """The part of the calibrated picture that is sent: its left, top, width and height."""
    roi = getattr(info, "roi", None)
    if roi and roi.width and roi.height:
        return roi.x_offset, roi.y_offset, roi.width, roi.height
    return 0, 0, info.width, info.height


def lens_of(info: Any, *, is_rectified: bool) -> tuple[float, bool]:
    """The field of view, or zero if it is not calibrated, and whether it is a fisheye's."""
    # ROS 1 writes these in capitals.
    k, p, d = (getattr(info, key if hasattr(info, key) else key.upper()) for key in "kpd")
    if not (focal := float(p[0] if is_rectified and p[0] else k[0])) > 0:
        return 0.0, False
    edge = _window(info)[2] / 2 / focal
    if is_rectified or info.distortion_model not in _FISHEYES:
        return 2 * math.atan(edge), False
    angles = np.linspace(0, math.pi / 2, 200)
    reach = angles * np.polynomial.polynomial.polyval(angles**2, [1.0, *d[:4]])
    return min(2 * float(np.interp(edge, np.maximum.accumulate(reach), angles)), 2.99), True
