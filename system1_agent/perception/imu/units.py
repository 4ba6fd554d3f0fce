"""Converts an IMU's readings to SI units, and refuses those that cannot be meant so."""

import math
from typing import Any

from ...vocabulary import ImuReading, InputError, Mount
from .attitude import LEVELLING_TIME, level_of
from .filters import GRAVITY, Lasting, Vector, gain, scaled
from .settings import ImuSettings

MAX_VALUE = 1e6
MAX_RATE = 8.0  # rad/s: no ground robot keeps this up, and in deg/s it is a slow turn
LONGEST_FALL, LONGEST_RINGING = 1.5, 0.3  # s
NO_GRAVITY, SETTLED = 0.6, 0.2  # m/s², which is less than gravity in g, and s
# A robot that is stopped for its rates soon has believable ones, and must not set off again.
RATE_FAULT_LASTS = 10.0


class WrongUnitError(InputError):
    def __init__(self, symptom: str, key: str, unit: str) -> None:
        super().__init__(f"{symptom}, which looks like data in {unit}; set {key}: {unit}")
        self.remedy: dict[str, Any] = {key: unit}


def in_si(reading: ImuReading, settings: ImuSettings) -> tuple[Vector, Vector]:
    """The specific force in m/s² and the angular velocity in rad/s."""
    return (
        scaled(reading.linear_acceleration, GRAVITY if settings.acceleration_unit == "g" else 1),
        scaled(reading.angular_velocity, math.pi / 180 if settings.rate_unit == "deg/s" else 1),
    )


class MissingGravity:
    """Some drivers take gravity out. It is put back as on level ground, so all but tilt is felt."""

    def __init__(self) -> None:
        self.is_missing = self._has_come = False
        self._light, self._heavy = Lasting(), Lasting()

    def restored(self, force: Vector, interval: float, mount: Mount) -> Vector:
        weight = math.hypot(*force)
        is_light = self._light.update(0 < weight < NO_GRAVITY, interval) >= SETTLED
        is_heavy = self._heavy.update(abs(weight / GRAVITY - 1) < 0.3, interval)
        self._has_come |= is_heavy >= (LONGEST_FALL if self.is_missing else SETTLED)
        self.is_missing = (self.is_missing or is_light) and not self._has_come
        if not (self.is_missing and weight):
            return force
        (x, y, z), up = force, scaled(level_of(mount), GRAVITY)
        return x + up[0], y + up[1], z + up[2]


class Units:
    def __init__(self) -> None:
        self._weight = self._spin = 0.0
        self._has_gravity = False
        self.has_settled = False  # whether it has read gravity for long enough to know where up is
        self._sound_weight, self._odd_weight = Lasting(), Lasting()
        self._rate_fault = (-math.inf, "")

    def check(
        self, force: Vector, rates: Vector, settings: ImuSettings, time: float, interval: float
    ) -> None:
        weight, spin = math.hypot(*force), math.hypot(*rates)
        if not weight + spin < MAX_VALUE:
            raise InputError("it sends NaN, infinite or absurd values; check its driver")
        if not weight:
            raise InputError("its acceleration is all zeros; check its wiring and its driver")
        share = gain(interval, 0.1)
        self._weight += (weight - self._weight) * (share if self._weight else 1)
        self._spin += (spin - self._spin) * share
        is_odd = not 0.7 * GRAVITY < self._weight < 1.3 * GRAVITY
        odd_for = self._odd_weight.update(is_odd, interval)
        self.has_settled |= self._sound_weight.update(not is_odd, interval) >= LEVELLING_TIME
        patience = LONGEST_FALL if self.has_settled else LONGEST_RINGING
        self._has_gravity = not is_odd or (self._has_gravity and odd_for < patience)
        if not self._has_gravity:
            raise _weight_fault(self._weight, settings)
        if self._spin > MAX_RATE:
            self.refuse_rates(time, f"it claims to turn at {self._spin:.0f} rad/s")
        if time - self._rate_fault[0] < RATE_FAULT_LASTS:
            raise _rate_fault(self._rate_fault[1], settings)

    def refuse_rates(self, time: float, symptom: str) -> None:
        self._rate_fault = (time, symptom)


def _rate_fault(symptom: str, settings: ImuSettings) -> InputError:
    if settings.rate_unit == "deg/s":
        return InputError(f"{symptom}; check its gyroscope and its driver")
    return WrongUnitError(symptom, "rate_unit", "deg/s")


def _weight_fault(weight: float, settings: ImuSettings) -> InputError:
    if settings.acceleration_unit == "g":
        if 7 < weight / GRAVITY < 13:
            return InputError("its acceleration is in m/s² already; remove acceleration_unit: g")
    elif 0.7 < weight < 1.3:
        return WrongUnitError(f"gravity reads {weight:.1f}", "acceleration_unit", "g")
    return InputError(f"gravity reads {weight:.1f} m/s² and not 9.8; check its driver's scale")
