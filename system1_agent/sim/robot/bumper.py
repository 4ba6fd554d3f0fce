"""A switch behind a part of the shell, pressed by whatever touches that part."""

import math
from collections.abc import Iterable

from ...perception.bumper.settings import BumperSettings
from ...vocabulary import BumperReading, Mount, wrap
from .hardware import Hardware

# A robot that leans on something makes and breaks the contact at every step of the physics.
SPRING = 0.06  # s


class SimulatedBumper:
    def __init__(self, name: str, settings: BumperSettings, hardware: Hardware, _: object) -> None:
        self.name, self.timing = name, hardware.bumper
        self._settings = settings
        self._touched_at = self._read_at = -math.inf
        self._was_pressed = False

    def read(self, time: float, bearings: Iterable[float]) -> BumperReading | None:
        """`bearings` are those of the touches since the last call, from the robot's centre."""
        settings = self._settings
        facing = (settings.mount or Mount()).yaw
        if any(abs(wrap(each - facing)) <= settings.field_of_view / 2 for each in bearings):
            self._touched_at = time
        is_pressed = time - self._touched_at < SPRING
        is_due = time - self._read_at > self.timing.period - 1e-6
        if not is_due or (settings.on_change and is_pressed == self._was_pressed):
            return None
        self._read_at, self._was_pressed = time, is_pressed
        return BumperReading(self.name, 0.0, is_pressed)
