"""Rotations as ROS has them: roll, pitch and yaw about fixed axes, and quaternions.

Ubuntu's transforms3d fails at import under NumPy 2, which many pip packages bring.
"""

import math

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
# An optical frame has z forward, x right and y down (REP-103).
FROM_OPTICAL = np.array([[0.0, -1.0, 0.0], [0.0, 0.0, -1.0], [1.0, 0.0, 0.0]])


def quaternion_of(roll: float, pitch: float, yaw: float) -> tuple[float, float, float, float]:
    """As w, x, y and z."""
    cr, cp, cy = (math.cos(angle / 2) for angle in (roll, pitch, yaw))
    sr, sp, sy = (math.sin(angle / 2) for angle in (roll, pitch, yaw))
    return (
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )


def matrix_of(w: float, x: float, y: float, z: float) -> Matrix:
    """A quaternion of zeros, which some drivers send, is no rotation."""
    skew = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    size = w * w + x * x + y * y + z * z or 1.0
    return np.asarray(np.eye(3) + 2 * (w * skew + skew @ skew) / size)


def rotation(roll: float, pitch: float, yaw: float) -> Matrix:
    return matrix_of(*quaternion_of(roll, pitch, yaw))


def angles_of(m: Matrix) -> tuple[float, float, float]:
    """Roll, pitch and yaw. Looking straight down or up, only roll and yaw together are known."""
    level = math.hypot(m[0, 0], m[1, 0])
    if level < 1e-9:
        return math.atan2(-m[1, 2], m[1, 1]), math.atan2(-m[2, 0], level), 0.0
    return math.atan2(m[2, 1], m[2, 2]), math.atan2(-m[2, 0], level), math.atan2(m[1, 0], m[0, 0])
