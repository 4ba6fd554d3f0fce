"""Vectors and running means in plain floats: for three numbers, NumPy is many times slower."""

import math

Vector = tuple[float, float, float]
GRAVITY = 9.80665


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
