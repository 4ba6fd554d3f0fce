"""The conditions of the rules about latches, recent events, the battery and the user's own."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from ...settings.rules import Consequence
from ...vocabulary import Mode
from .situation import Limit, Situation


def latched(name: str) -> Callable[[Situation], Iterator[Limit]]:
    def check(s: Situation) -> Iterator[Limit]:
        if name in s.interlocks.latches:
            yield Limit(0.0, f"{s.interlocks.latches[name]}; call system1/reset")

    return check


def no_heartbeat(s: Situation) -> Iterator[Limit]:
    if s.interlocks.awaits_heartbeat(s.settings):
        yield Limit(0.0, "the emergency stop's heartbeat has not begun")


def bad_command(s: Situation) -> Iterator[Limit]:
    if s.bad_command:
        yield Limit(0.0, "the command holds NaN, Inf or an absurd number")


def old_command(s: Situation) -> Iterator[Limit]:
    if s.command_age > s.settings.cmd_vel.timeout:
        yield Limit(0.0, f"by its stamp the command is {s.command_age:.1f} s old, so it is dropped")


def bad_wiring(s: Situation) -> Iterator[Limit]:
    if s.interlocks.wiring_fault:
        yield Limit(0.0, s.interlocks.wiring_fault)


def awaits_zero(s: Situation) -> Iterator[Limit]:
    if s.interlocks.awaits_zero:
        yield Limit(0.0, "a driver was commanding motion at the reset")


def told_to_stop(s: Situation) -> Iterator[Limit]:
    if s.interlocks.stop.reason:
        yield Limit(0.0, s.interlocks.stop.reason)


def starting(s: Situation) -> Iterator[Limit]:
    startup = s.interlocks.startup
    # Without the watchdog, an arbiter that died would leave its last command with the base.
    if startup.waiting_for and (s.settings.mode is Mode.AUTO or startup.lacks_watchdog):
        yield Limit(0.0, f"waiting for {startup.waiting_for} to start")


def impact(s: Situation) -> Iterator[Limit]:
    if s.now - s.interlocks.impacts.last < s.settings.impacts.pause:
        yield Limit(0.0, s.interlocks.impact_reason, s.interlocks.impact_sensor)


def near_miss(s: Situation) -> Iterator[Limit]:
    if s.now - s.interlocks.near_misses.last < s.settings.near_misses.pause:
        yield Limit(s.capped_at(s.settings.robot.slow_speed), "it has just had a near miss")


def jolt(s: Situation) -> Iterator[Limit]:
    time, sensor = s.interlocks.jolted
    if s.now - time < s.settings.jolts.pause:
        yield Limit(s.capped_at(s.settings.robot.slow_speed), "it has just been jolted", sensor)


def low_battery(s: Situation) -> Iterator[Limit]:
    if s.interlocks.battery.is_low:
        reason = f"the battery is at {s.interlocks.battery.level:.0%}"
        yield Limit(s.capped_at(s.settings.battery.speed), reason)


def override(s: Situation) -> Iterator[Limit]:
    if s.interlocks.overridden:
        yield Limit(s.capped_at(s.settings.override.speed), "the override is on")


def docking(s: Situation) -> Iterator[Limit]:
    if s.interlocks.docking.is_on:
        yield Limit(s.capped_at(s.settings.robot.creep_speed), "it is docking")


def told_to_slow(s: Situation) -> Iterator[Limit]:
    if s.interlocks.told_speed < math.inf:
        yield Limit(s.capped_at(s.interlocks.told_speed), "told to slow down")


def agent_speed(s: Situation) -> Iterator[Limit]:
    if s.interlocks.agent and (most := s.settings.mcp.max_speed):
        yield Limit(s.capped_at(most), f"an agent drives, and mcp.max_speed is {most:g} m/s")


def user_stop(s: Situation) -> Iterator[Limit]:
    for name, _ in s.user_rules.holding(Consequence.STOP):
        yield Limit(0.0, f"rule {name}")


def user_cap(s: Situation) -> Iterator[Limit]:
    for name, rule in s.user_rules.holding(Consequence.CAP):
        yield Limit(s.capped_at(rule.speed or 0.0), f"rule {name}")


def top_speed(s: Situation) -> Iterator[Limit]:
    robot = s.settings.robot
    if s.wanted.speed > robot.max_speed:
        yield Limit(robot.max_speed / s.wanted.speed, f"max_speed is {robot.max_speed:g} m/s")
    if (turn := abs(s.wanted.turn)) > robot.max_turn_rate:
        yield Limit(robot.max_turn_rate / turn, f"max_turn_rate is {robot.max_turn_rate:g} rad/s")


def ramp(s: Situation) -> Iterator[Limit]:
    yield Limit(s.capped_at(s.ramp), "speeding up again")
