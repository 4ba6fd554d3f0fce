"""The lens that a CameraInfo message describes."""

import math
from typing import Any

import numpy as np

CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
_FISHEYES = ("equidistant", "fisheye", "kannala_brandt")


def lens_of(info: Any, *, is_rectified: bool) -> tuple[float, bool]:
    """The field of view, or zero if it is not calibrated, and whether it is a fisheye's."""
    # ROS 1 writes these in capitals.
    k, p, d = (getattr(info, key if hasattr(info, key) else key.upper()) for key in "kpd")
    if not (focal := float(p[0] if is_rectified and p[0] else k[0])) > 0:
        return 0.0, False
    edge = info.width / 2 / focal
    if is_rectified or info.distortion_model not in _FISHEYES:
        return 2 * math.atan(edge), False
    angles = np.linspace(0, math.pi / 2, 200)
    reach = angles * np.polynomial.polynomial.polyval(angles**2, [1.0, *d[:4]])
    return min(2 * float(np.interp(edge, np.maximum.accumulate(reach), angles)), 2.99), True
