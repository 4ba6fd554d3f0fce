"""Sensors that Gazebo does not render. They are worked out from what surrounds the robot."""

from __future__ import annotations

import cmath
import math
from abc import ABC, abstractmethod
from typing import NamedTuple

from ...perception.create3 import BEARINGS, BUMP, CLIFF
from ...vocabulary import (
    BaseHazardsReading,
    BumperReading,
    Detection,
    DetectionsReading,
    Mount,
    Pose,
    Reading,
    wrap,
)
from ...vocabulary.rotations import rotation
from ..scene import Scene
from .hardware import Timing
from .sensors import SimulatedSensor

# A robot that leans on something makes and breaks the contact at every step of the physics.
SPRING = 0.06  # s
REACH, NOISE, MISSED = 6.0, 0.03, 0.1  # a detector's: m, m, and the share of frames that it misses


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


class UnrenderedSensor(SimulatedSensor[Timing], ABC):
    _read_at = -math.inf

    @abstractmethod
    def read(self, around: Surroundings) -> Reading | None:
        """It is called at every tick, and gives a reading when one is due."""

    def _is_due(self, around: Surroundings) -> bool:
        is_due = around.time - self._read_at > self.spec.period - 1e-6
        self._read_at = around.time if is_due else self._read_at
        return is_due


class SimulatedBumper(UnrenderedSensor):
    """A switch in the shell, which is pressed by whatever touches its part of it."""

    section = "bumper"
    _touched_at, _was_pressed = -math.inf, False

    def read(self, around: Surroundings) -> BumperReading | None:
        settings = self._settings
        facing = (settings.mount or Mount()).yaw
        if any(abs(wrap(each - facing)) <= settings.field_of_view / 2 for each in around.touches):
            self._touched_at = around.time
        is_pressed = around.time - self._touched_at < SPRING
        if (settings.on_change and is_pressed == self._was_pressed) or not self._is_due(around):
            return None
        self._was_pressed = is_pressed
        return BumperReading(self.name, 0.0, is_pressed)


class SimulatedCreate3(UnrenderedSensor):
    """Its bumper, and its four cliff sensors. Those know only the floor of a scenario."""

    section = "bumper"

    def _prepare(self) -> None:
        self._touched_at: dict[str, float] = {}

    def read(self, around: Surroundings) -> BaseHazardsReading | None:
        zones = {"front_center": 0.0, **BEARINGS}
        for bearing in (wrap(each) for each in around.touches if math.cos(each) > 0):
            self._touched_at[min(zones, key=lambda zone: abs(zones[zone] - bearing))] = around.time
        if not self._is_due(around):
            return None
        pressed = (zone for zone, at in self._touched_at.items() if around.time - at < SPRING)
        hazards = [(BUMP, f"bump_{zone}") for zone in pressed]
        for zone, bearing in BEARINGS.items():
            if not around.has_floor(cmath.rect(0.94 * around.radius, bearing)):
                hazards.append((CLIFF, f"cliff_{zone if 'front' in zone else f'side_{zone}'}"))
        return BaseHazardsReading(self.name, around.time, hazards)


class SimulatedDetector(UnrenderedSensor):
    """It finds a scenario's labelled things in its field of view, even hidden ones."""

    section = "camera"

    def read(self, around: Surroundings) -> DetectionsReading | None:
        if not self._is_due(around):
            return None
        pose, mount, found = around.pose, self._settings.mount, []
        for thing in around.scene.things.values() if around.scene else ():
            at = complex(thing.x - pose.x, thing.y - pose.y) * cmath.rect(1, -pose.yaw)
            offset = at.real - mount.x, at.imag - mount.y, thing.z + thing.height / 2 - mount.z
            seen = rotation(mount.roll, mount.pitch, mount.yaw).T @ offset
            x, y, z = (seen + self._random.normal(0, NOISE, 3)).tolist()
            is_in_view = abs(cmath.phase(complex(x, y))) < self._settings.field_of_view / 2
            if thing.label and is_in_view and x < REACH and self._random.random() > MISSED:
                found.append(Detection(thing.label, 0.9, position=(x, y, z), width=thing.width))
        return DetectionsReading(self.name, around.time, found)
