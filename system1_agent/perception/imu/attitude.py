"""Which way is up, so that nothing else depends on how the IMU is mounted."""

import math

from ...vocabulary import Mount
from .filters import GRAVITY, Vector, angle, blend, gain, split, unit

LEVELLING_TIME = 1.0
NEAR_LEVEL = 0.35
SETTLING_TIME = 0.6  # long enough that braking does not pass for a slope
_AXES: tuple[Vector, ...] = ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))


def level_of(mount: Mount) -> Vector:
    """Which way is up on level ground, in the frame of an IMU on this mount."""
    upright = math.cos(mount.pitch)
    return -math.sin(mount.pitch), upright * math.sin(mount.roll), upright * math.cos(mount.roll)


class Attitude:
    """`up` points against gravity now, and `level` does on level ground, in the IMU's frame.

    The gyroscope only says how far `up` may lag, and not which way, because some chips (the
    LSM9DS1 is one) have axes that are left-handed.
    """

    def __init__(self, force: Vector) -> None:
        self.level = self._mean = unit(force)
        self.tilt = self._levelled_for = 0.0
        self.resume(force)

    def resume(self, force: Vector) -> None:
        """After a gap in the readings."""
        self.up = unit(force)
        self.push = self._gravity = force  # smoothed a little, and much
        self.rolling = 0.0  # rad/s about the horizontal, kept up for the settling time
        self._rates: Vector = (0.0, 0.0, 0.0)
        self._age = 0.0

    def update(self, force: Vector, rates: Vector, interval: float, mount: Mount | None) -> None:
        self._age += interval
        first = interval / (self._age + 0.01)
        self.push = blend(self.push, force, max(first, gain(interval, 0.08)))
        settling = gain(interval, SETTLING_TIME)
        self._gravity = blend(self._gravity, force, max(first, settling))
        self._rates = blend(self._rates, rates, settling)
        self.up = unit(self._gravity)
        self.rolling = split(self._rates, self.up)[1]
        if mount:
            self.level = level_of(mount)
        elif self._levelled_for < LEVELLING_TIME:
            self._level(force, interval)
        settled = angle(self.up, self.level) + self.rolling * SETTLING_TIME
        self.tilt = min(settled, angle(self.push, self.level))

    def horizontal(self, force: Vector) -> float:
        """The lesser of two views: `up` leans during a long push, and `level` is off on a ramp."""
        lag = GRAVITY * self.rolling * SETTLING_TIME
        return max(0.0, min(split(force, self.up)[1] - lag, split(force, self.level)[1]))

    def _level(self, force: Vector, interval: float) -> None:
        """Without a mount, the robot is taken to start on level ground."""
        if self._levelled_for > 0.3 and angle(self.push, self.level) > NEAR_LEVEL:
            return
        if not GRAVITY / 2 < math.hypot(*force) < 1.5 * GRAVITY:  # a knock, or a chip that wakes
            return
        self._levelled_for += interval
        self._mean = blend(self._mean, force, interval / (self._levelled_for + 1e-9))
        mean = unit(self._mean)
        # Most IMUs are mounted square, which is a better first guess than a few shaken readings.
        axis = min(_AXES, key=lambda axis: angle(mean, axis))
        guess = axis if angle(mean, axis) < NEAR_LEVEL else mean
        self.level = unit(blend(guess, mean, min(1.0, self._levelled_for / LEVELLING_TIME)))
