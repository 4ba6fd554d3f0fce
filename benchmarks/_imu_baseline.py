"""What the IMU's judge is compared with."""

import math

import numpy as np

from system1_agent.learning.imu_scoring import ImuFinding, ImuLog
from system1_agent.perception.imu.filters import GRAVITY
from system1_agent.perception.imu.impacts import HOLD
from system1_agent.perception.imu.settings import ImuSettings
from system1_agent.vocabulary import Motion


def fixed_threshold(log: ImuLog, threshold: float, settings: ImuSettings) -> list[ImuFinding]:
    """The usual way: an impact is a horizontal acceleration above a threshold in m/s²."""
    forces = log.forces * (GRAVITY if settings.acceleration_unit == "g" else 1)
    up = np.nanmedian(forces, axis=0)
    is_over = np.linalg.norm(np.cross(forces, up), axis=1) > threshold * np.linalg.norm(up)
    last_over = np.maximum.accumulate(np.where(is_over, log.times, -math.inf))
    labels = np.where(log.times - last_over <= HOLD, Motion.IMPACT.value, Motion.STEADY.value)
    return [ImuFinding(label, 1.0) for label in labels.tolist()]
