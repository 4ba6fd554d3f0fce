"""The diagnostics and the battery, and whether the page may call the robot guarded."""

from __future__ import annotations

import time
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray

from ..arbitration.safety.battery import BatteryLevel
from ..nodes.base.agent_node import AgentNode
from ..nodes.base.message_types import battery_source
from ..nodes.base.polled_topic import PolledTopic
from ..ros_data.conversion import battery_from_message
from ..vocabulary import Authority, Battery, Decision, Mode

DIAGNOSIS_LASTS, BATTERY_LASTS = 3.0, 120.0  # s
# Besides the sensors, the parts whose fault leaves a gap in the guard.
_GUARDING = ("cmd_vel", "watchdog", "zones", "lost zones")


class Part(NamedTuple):
    name: str
    level: int
    message: str
    authority: str  # of a sensor


class Health:
    def __init__(self, node: AgentNode) -> None:
        self._settings = node.settings
        self._prefix = f"{node.get_namespace().rstrip('/')}/system1: ".lstrip("/")
        self._diagnostics = PolledTopic(node, DiagnosticArray, "/diagnostics", 40)
        self._batteries = PolledTopic(node, *battery_source(node.settings))
        self._heard: dict[str, tuple[float, Part]] = {}
        self._reading: Battery | None = None
        self._level = BatteryLevel()

    def state(self, decision: Decision) -> dict[str, Any]:
        parts = self._parts()
        sensors, faults = [p for p in parts if p.authority], [p for p in parts if p.level]
        gaps = [p.name for p in faults if p.authority or p.name in _GUARDING]
        gaps += [p.name for p in sensors if p.authority != Authority.STOP and p.name not in gaps]
        if decision.mode is Mode.OBSERVE:
            guard = "none", "It only observes"
        elif decision.overridden:
            guard = "none", "The override is on"
        elif not any(sensor.authority == Authority.STOP for sensor in sensors):
            guard = "none", "No sensor may stop it"
        elif gaps:
            guard = "part", f"Gaps: {', '.join(gaps)}"
        else:
            guard = "full", f"By {', '.join(sensor.name for sensor in sensors)}"
        waived = any(fault.name == "zones" for fault in faults)
        return {
            "guard": guard,
            "zones_hold": decision.mode is not Mode.OBSERVE and not waived,
            "faults": [(fault.level, fault.message) for fault in faults],
            "battery": self._battery(),
        }

    def follow_battery(self) -> None:
        """Also while nobody looks: only a level that was once above zero can be called empty."""
        for message in self._batteries.take():
            self._reading = battery_from_message(message, self._settings.battery.volts)
            list(self._level.take(time.monotonic(), self._reading, self._settings.battery))

    def _battery(self) -> dict[str, Any] | None:
        if not (self._reading and self._reading.present):
            return None
        return {
            "level": self._level.level if self._batteries.age < BATTERY_LASTS else None,
            "is_low": self._level.is_low or self._reading.percentage == 0,
            "charging": self._reading.charging,
        }

    def _parts(self) -> list[Part]:
        now = time.monotonic()
        for status in (each for report in self._diagnostics.take() for each in report.status):
            if status.name.startswith(self._prefix) and status.hardware_id != "arbiter":
                authority = next((v.value for v in status.values if v.key == "authority"), "")
                part = Part(status.hardware_id, ord(status.level), status.message, authority)
                self._heard[part.name] = now, part
        self._heard = {n: one for n, one in self._heard.items() if now - one[0] < DIAGNOSIS_LASTS}
        return sorted(part for _, part in self._heard.values())
