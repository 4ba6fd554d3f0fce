"""Switches in the shell, which are pressed by whatever touches their part of it."""

from __future__ import annotations

import cmath
import math
from typing import Any

from ...perception.create3.judge import BEARINGS, BUMP, CLIFF
from ...vocabulary import BaseHazardsReading, BumperReading, Mount, wrap
from .hardware import Hardware
from .unrendered import Surroundings, UnrenderedSensor

# A robot that leans on something makes and breaks the contact at every step of the physics.
SPRING = 0.06  # s


class SimulatedBumper(UnrenderedSensor):
    def __init__(self, name: str, settings: Any, hardware: Hardware, _: object) -> None:
        super().__init__(name, settings, hardware.bumper)
        self._touched_at = -math.inf
        self._was_pressed = False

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

    def __init__(self, name: str, settings: Any, hardware: Hardware, _: object) -> None:
        super().__init__(name, settings, hardware.bumper)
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
