"""What the rules remember of the past: latches, the override, the battery, impacts and jolts."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from ...settings import Settings
from ...settings.rules import RepeatSettings
from ...vocabulary import Battery, Mode, Move, Order, Restore, Startup
from .battery import BatteryLevel
from .docking import DockingApproach
from .heartbeat import Heartbeat
from .operator_stop import OperatorStop

EMERGENCY_STOP = "emergency_stop"
REPEATED_IMPACTS = "repeated_impacts"
REPEATED_BRAKING = "repeated_braking"
LATCHES = (EMERGENCY_STOP, REPEATED_IMPACTS, REPEATED_BRAKING)
TOLD_TO_STOP = "told_to_stop"

ONE_EVENT = 0.7  # s within which two sensors, or two readings, report the same event


@dataclass
class Repeats:
    """Counts events of one kind within a window."""

    last: float = -math.inf
    _times: deque[float] = field(default_factory=lambda: deque(maxlen=100))

    def note(self, now: float) -> bool:
        """Whether this is a new event."""
        is_new = now - self.last > ONE_EVENT
        self.last = now
        if is_new:
            self._times.append(now)
        return is_new

    def too_many(self, now: float, settings: RepeatSettings) -> bool:
        return sum(now - time <= settings.window for time in self._times) >= settings.count


class Interlocks:
    latches: dict[str, str]  # with why each was set
    awaits_zero: bool = False
    stop: OperatorStop
    told_speed: float = math.inf  # m/s
    agent: str = ""  # what the robot is doing for an outside agent
    overridden: bool = False
    docking: DockingApproach
    wiring_fault: str = ""
    startup: Startup = Startup("")
    battery: BatteryLevel
    impacts: Repeats
    near_misses: Repeats
    impact_reason: str
    impact_sensor: str
    jolted: tuple[float, str]  # when, and which sensor felt it
    _estop_asserted: bool = False
    _override_beat: float
    _heartbeat: Heartbeat

    def __init__(self, tell: Callable[[str, str], None]) -> None:
        self._tell = tell
        self.latches, self.battery, self._heartbeat = {}, BatteryLevel(), Heartbeat()
        self.docking, self.stop = DockingApproach(), OperatorStop()
        self.rewind(0.0)

    def rewind(self, now: float) -> None:
        """Forgets all that has a time, and no latch."""
        self.impacts, self.near_misses = Repeats(), Repeats()
        self.impact_reason = self.impact_sensor = ""
        self.jolted = (-math.inf, "")
        self._override_beat = -math.inf
        self._heartbeat.rewind(now)

    def awaits_heartbeat(self, settings: Settings) -> bool:
        return bool(settings.estop.heartbeat) and self._heartbeat.last is None

    def advance(self, now: float, settings: Settings) -> None:
        self._heartbeat.advance(now)
        if self._heartbeat.is_dead(now, settings.estop.heartbeat):
            self.latch(EMERGENCY_STOP, "the emergency stop's heartbeat died")
        overridden = now - self._override_beat <= settings.override.timeout
        if overridden != self.overridden:
            self.overridden = overridden
            self._tell("override_began" if overridden else "override_ended", "")

    def latch(self, name: str, reason: str) -> None:
        if name not in self.latches:
            self.latches[name] = reason
            self.stop.number += name == EMERGENCY_STOP
            self._tell(name, reason)

    @property
    def lasting(self) -> tuple[str, ...]:
        """What an arbiter that takes this one's place must `restore`."""
        return (*self.latches, *[TOLD_TO_STOP] * bool(self.stop.reason))

    def restore(self, kept: Restore) -> None:
        if kept.fault:
            self.latch(EMERGENCY_STOP, kept.fault)
        for name in kept.latches:
            if name == TOLD_TO_STOP:
                self.stop.restore(kept.stopped)
            else:  # one that this version does not know still stops the robot
                known = name if name in LATCHES else EMERGENCY_STOP
                self.latch(known, f"{name.replace('_', ' ')} from before the restart")
        # A stop may have come while no arbiter ran, so no order from before may count.
        self.stop.number = max(self.stop.number, kept.last_stop) + bool(self.lasting)

    def take_order(self, order: Order, settings: Settings) -> None:
        """For one that is obeyed."""
        self.stop.take(order)
        if order.agent and order.agent != self.agent:
            self._tell("agent_order", order.agent)
        self.agent = "" if order.move is Move.STOP else order.agent
        self.awaits_zero &= not (settings.mode is Mode.AUTO and order.ends_a_stop)

    def reset(self, now: float, settings: Settings) -> bool:
        if self._heartbeat.is_dead(now, 0.0) and not self._estop_asserted:
            self._heartbeat.forget_beat()
        if self._estop_asserted or self._heartbeat.is_dead(now, settings.estop.heartbeat):
            cause = "is still asserted" if self._estop_asserted else "has no heartbeat"
            self._tell("reset_refused", f"the emergency stop {cause}")
            return False
        self._tell("reset", f"cleared {', '.join(self.latches) or 'nothing'}")
        self.awaits_zero |= bool(self.latches)
        self.latches = {}
        self.impacts, self.near_misses = Repeats(), Repeats()
        return True

    def take_estop(self, now: float, asserted: bool) -> None:
        self._heartbeat.beat(now, is_repeat=asserted == self._estop_asserted)
        self._estop_asserted = asserted
        if asserted:
            self.latch(EMERGENCY_STOP, "emergency stop")

    def take_override(self, now: float, asserted: bool) -> None:
        self._override_beat = now if asserted else -math.inf

    def take_impact(self, now: float, settings: Settings, *, may_latch: bool) -> None:
        if self.impacts.note(now):
            self._tell("impact", self.impact_reason)
        limits = settings.impacts
        if may_latch and settings.mode is not Mode.OBSERVE and self.impacts.too_many(now, limits):
            self.latch(REPEATED_IMPACTS, f"{limits.count} impacts within {limits.window:g} s")

    def take_near_miss(self, now: float, reason: str, settings: Settings) -> None:
        if self.near_misses.note(now):
            self._tell("near_miss", reason)
        limits = settings.near_misses
        if settings.mode.steers and self.near_misses.too_many(now, limits):
            why = f"{limits.count} emergency brakings within {limits.window:g} s"
            self.latch(REPEATED_BRAKING, why)

    def take_battery(self, now: float, battery: Battery, settings: Settings) -> None:
        for name, detail in self.battery.take(now, battery, settings.battery):
            self._tell(name, detail)
