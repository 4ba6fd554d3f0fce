"""The battery's level, without the sag that the motors cause for a moment."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...settings.rules import BatterySettings
from ...vocabulary import Battery

RECOVERY = 0.03  # a battery reads higher at rest, which is no charging
# Discharge is slow, so a fall of more than this is believed only once it has lasted.
SAG, SAG_TIME = 0.03, 3.0


@dataclass
class BatteryLevel:
    level: float | None = None
    is_low: bool = False
    is_critical: bool = False
    _is_percent: bool = False
    _last: float = 0.0
    _peak: float = 0.0  # since it began to charge
    _earlier: deque[tuple[float, float]] = field(default_factory=deque)  # until when each stood

    def take(
        self, now: float, battery: Battery, limits: BatterySettings
    ) -> Iterator[tuple[str, str]]:
        """The events that this reading causes, as names and details."""
        given = battery.percentage
        # A driver that measures nothing sends NaN, or leaves the field at zero.
        if not (battery.present and 0 <= given <= 150) or (given == 0 and self.level is None):
            return
        self._is_percent |= given > 1.5
        reading = given / 100 if self._is_percent else given
        self._earlier.append((now, self._last))
        while not 0 <= now - self._earlier[0][0] < SAG_TIME:
            self._earlier.popleft()
        self._last = reading
        before = max(level for _, level in self._earlier)
        # Rounded, because the message's float32 0.2 is a little more than 0.2.
        self.level = level = round(max(reading, before - SAG), 4)
        is_low = level <= limits.low + RECOVERY * self.is_low
        is_critical = level <= limits.critical + RECOVERY * self.is_critical
        # Some drivers give the current the wrong sign, and then the level falls while it "charges".
        self._peak = max(self._peak, reading) if battery.charging else 0.0
        if battery.charging and reading > self._peak - RECOVERY:
            is_low, is_critical = is_low and self.is_low, is_critical and self.is_critical
        if is_low and not self.is_low:
            yield "return_to_dock", f"the battery is at {level:.0%}"
        if is_critical and not self.is_critical:
            yield "battery_critical", f"the battery is at {level:.0%}"
        self.is_low, self.is_critical = is_low, is_critical
