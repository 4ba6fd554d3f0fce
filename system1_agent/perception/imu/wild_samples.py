"""Smooths over a lone wild sample, such as a garbled read on the IMU's bus.

A collision rings on, so a sample that leaps waits for the next one, which bears it out or not.
Only a dead stop between rigid bodies, as in a simulator, can be over within one sample.
"""

import math
from typing import NamedTuple

from ...vocabulary import Mount, Velocity
from ...vocabulary.rotations import rotation
from .filters import Vector, minus, split, unit

LEAP, TURN_LEAP = 4.0, 2.0  # m/s² and rad/s from one sample to the next
ROUGH = 10  # times the usual change, below which it is only vibration
RINGING = 0.25  # the share of a leap that the next sample must still show
SHORTEST_BLOW, LONGEST_BLOW = 0.01, 0.03  # s
SHAKEN = 0.1  # rad/s
DISTRUST = 5.0  # s after a lone sample, in which no other passes for a dead stop


class Sample(NamedTuple):
    time: float
    force: Vector
    rates: Vector


class WildSamples:
    def __init__(self) -> None:
        self._calm: Sample | None = None
        self._leap: Sample | None = None
        self._is_held = False
        self._usual = 0.0  # m/s² between two samples
        self._lone_at = -math.inf

    def believed(
        self, new: Sample, wheels: Velocity | None, mount: Mount, top_speed: float
    ) -> list[Sample]:
        """The samples that are now to be judged: none, the new one, or the last one and the new."""
        calm, leap, self._leap = self._calm or new, self._leap, None
        if leap:
            if _is_lone(calm, leap, new):
                self._lone_at, leap = new.time, calm._replace(time=leap.time)
            self._calm = new
            return [leap, new] if self._is_held else [new]
        push, turn = math.dist(new.force, calm.force), math.dist(new.rates, calm.rates)
        if push < max(LEAP, ROUGH * self._usual) and turn < TURN_LEAP:
            self._calm, self._usual = new, self._usual + (push - self._usual) / 20
            return [new]
        # A slow IMU may get only one sample of a real blow, but its gyroscope feels that too.
        is_shaken = new.time - calm.time > LONGEST_BLOW and SHAKEN < turn < TURN_LEAP
        is_trusted = new.time - self._lone_at > DISTRUST and turn < TURN_LEAP
        is_blow = is_shaken or (is_trusted and _is_dead_stop(calm, new, wheels, mount, top_speed))
        self._leap, self._is_held = new, not is_blow
        return [new] if is_blow else []


def _is_dead_stop(
    calm: Sample, new: Sample, wheels: Velocity | None, mount: Mount, top_speed: float
) -> bool:
    """Whether the leap is level, and just what takes the robot's speed away."""
    change, speed = minus(new.force, calm.force), wheels.speed if wheels else top_speed
    heave, push = split(change, unit(calm.force))
    if not (abs(heave) < push / 2 and push * SHORTEST_BLOW < 1.3 * speed):
        return False
    x, y, _ = rotation(mount.roll, mount.pitch, mount.yaw) @ change
    braking = -(x * wheels.x + y * wheels.y) / speed if wheels else math.inf
    return bool(braking * (new.time - calm.time) > speed / 2)


def _is_lone(before: Sample, leap: Sample, after: Sample) -> bool:
    # In this order, min passes over a NaN.
    force = min(LEAP, max(RINGING * math.dist(leap.force, before.force), RINGING * LEAP))
    turn = SHAKEN if after.time - leap.time > LONGEST_BLOW else TURN_LEAP
    return (
        math.dist(after.force, before.force) < force and math.dist(after.rates, before.rates) < turn
    )
