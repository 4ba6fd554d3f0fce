"""Vectors and running statistics in plain floats: for three numbers, NumPy is many times slower."""

import math
from collections import deque

Vector = tuple[float, float, float]
GRAVITY = 9.80665
STRETCH, REMEMBERED = 2.0, 300  # s, and how many of them tell what is usual
# After its youth the usual rises slowly, so that a run of collisions does not become it.
YOUTH, GROWTH = 30.0, 1.005


def gain(interval: float, time_constant: float) -> float:
    """How far a running mean moves toward a new value, whatever the rate of readings."""
    return 1 - math.exp(-interval / time_constant)


def blend(old: Vector, new: Vector, share: float) -> Vector:
    x, y, z = old
    return x + (new[0] - x) * share, y + (new[1] - y) * share, z + (new[2] - z) * share


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


def unit(a: Vector) -> Vector:
    return scaled(a, 1 / (math.hypot(*a) or 1.0))


def split(a: Vector, axis: Vector) -> tuple[float, float]:
    """The part along a unit axis, and the size of the part across it."""
    x, y, z = a
    along = x * axis[0] + y * axis[1] + z * axis[2]
    return along, math.sqrt(abs(x * x + y * y + z * z - along * along))


def angle(a: Vector, axis: Vector) -> float:
    along, across = split(a, axis)
    return math.atan2(across, along)


class Lasting:
    """For how long a condition has held."""

    def __init__(self) -> None:
        self.time = 0.0

    def update(self, holds: bool, interval: float) -> float:
        self.time = self.time + interval if holds else 0.0
        return self.time


class Rms:
    """A running root mean square."""

    def __init__(self, time_constant: float) -> None:
        self._time_constant = time_constant
        self._square = 0.0

    def update(self, value: float, interval: float) -> float:
        self._square += (value * value - self._square) * gain(interval, self._time_constant)
        return math.sqrt(self._square)


class Usual:
    """A quantile of a measure's peaks, one from each stretch of the last ten minutes of driving.

    Collisions are rare, so they hardly move a quantile; and parking teaches nothing.
    """

    def __init__(self, quantile: float) -> None:
        self.value = 0.0
        self._quantile = quantile
        self._peaks: deque[float] = deque(maxlen=REMEMBERED)
        self._peak = self._time = 0.0
        self._drove = False
        self._spoilt_for = 0.0

    @property
    def driving_time(self) -> float:
        return len(self._peaks) * STRETCH

    def add(self, value: float, interval: float, driving: bool) -> None:
        if self._spoilt_for > 0:
            self._spoilt_for -= interval
            return
        self._peak = max(self._peak, value)
        self._drove = self._drove or driving
        self._time += interval
        if self._time >= STRETCH:
            if self._drove:
                self._peaks.append(self._peak)
                value = sorted(self._peaks)[int(self._quantile * len(self._peaks))]
                is_young = self.driving_time <= YOUTH
                self.value = value if is_young else min(value, max(self.value, 0.05) * GROWTH)
            self._peak, self._time, self._drove = 0.0, 0.0, False

    def spoil(self) -> None:
        """Drops this stretch and the next, which are certainly not ordinary driving."""
        self._peak, self._time, self._drove, self._spoilt_for = 0.0, 0.0, False, STRETCH
