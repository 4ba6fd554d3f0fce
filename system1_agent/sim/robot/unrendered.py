"""Sensors that Gazebo does not render. They are worked out from what surrounds the robot."""

from __future__ import annotations

import cmath
import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from ...vocabulary import Pose, Reading
from ..scene import Scene
from .hardware import Timing


class Surroundings(NamedTuple):
    time: float
    pose: Pose
    radius: float  # of the robot
    touches: list[float]  # the bearings of the contacts since the last tick
    scene: Scene | None  # as it is now; None in a user's own world

    def has_floor(self, point: complex) -> bool:
        """Under a point in the robot's frame."""
        if self.scene is None:
            return True
        pose, floor = self.pose, self.scene.floor
        fixed = complex(pose.x, pose.y) + point * cmath.rect(1, pose.yaw)
        local = (fixed - complex(floor.x, floor.y)) * cmath.rect(1, -floor.yaw)
        return abs(local.real) <= floor.length / 2 and abs(local.imag) <= floor.width / 2


class UnrenderedSensor(ABC):
    def __init__(self, name: str, settings: Any, timing: Timing) -> None:
        self.name, self.timing = name, timing
        self._settings = settings
        self._read_at = -math.inf

    @abstractmethod
    def read(self, around: Surroundings) -> Reading | None:
        """It is called at every tick, and gives a reading when one is due."""

    def _is_due(self, around: Surroundings) -> bool:
        is_due = around.time - self._read_at > self.timing.period - 1e-6
        self._read_at = around.time if is_due else self._read_at
        return is_due
