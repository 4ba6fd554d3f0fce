"""A detector that finds a scenario's labelled things in its field of view, even hidden ones."""

from __future__ import annotations

import cmath
from typing import Any

import numpy as np

from ...vocabulary import Detection, DetectionsReading
from ...vocabulary.rotations import rotation
from .hardware import Hardware
from .unrendered import Surroundings, UnrenderedSensor

REACH, NOISE, MISSED = 6.0, 0.03, 0.1  # m, m, and the share of frames that miss a thing


class SimulatedDetector(UnrenderedSensor):
    def __init__(
        self, name: str, settings: Any, hardware: Hardware, random: np.random.Generator
    ) -> None:
        super().__init__(name, settings, hardware.camera)
        self._random = random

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
