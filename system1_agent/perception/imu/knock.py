"""Collisions that are gentler than the robot's own braking, told by their shape.

A glancing blow changes the speed and the heading in the same instant, and rocks the body. Motors
do not rock it much, and a bump in the floor shows mostly in the vertical.
"""

import math

from .filters import Rms, Usual, Vector, blend, gain, minus, split

PERIOD = 0.025  # readings are averaged over at least this, so that their rate matters less
LEAST_STRENGTH = 0.23
MARGIN = 1.6  # over the usual strength
LEAST_ROCKING = 0.03  # rad/s for each m/s²
APPRENTICESHIP = 6.0  # s of driving, before which it only learns


class Knock:
    def __init__(self, force: Vector, rates: Vector) -> None:
        self.usual = Usual(quantile=0.75)
        self.jerk = 0.0  # m/s² of horizontal acceleration that is new
        self.is_driving = False
        self.resume(force, rates)

    def resume(self, force: Vector, rates: Vector) -> None:
        """After a gap in the readings."""
        self._force = self._steady_force = self._recent_force = force
        self._rates = self._steady_rates = self._recent_rates = rates
        self._gathered = 0.0
        self._jerks, self._bumps = Rms(0.03), Rms(0.1)
        self._swerves, self._rocking = Rms(0.1), Rms(0.1)

    def update(
        self, interval: float, force: Vector, rates: Vector, up: Vector, vibration: float
    ) -> float:
        """The strength of a knock as a multiple of its limit, or 0."""
        self._gathered += interval
        share = interval / self._gathered if self._gathered else 1.0
        self._force = blend(self._force, force, share)
        self._rates = blend(self._rates, rates, share)
        if self._gathered < PERIOD:
            return 0.0
        period, self._gathered = self._gathered, 0.0
        strength, rocking = self._measure(period, self._force, self._rates, up)
        limit = max(LEAST_STRENGTH * max(1.0, 2 * vibration), MARGIN * self.usual.value)
        self.usual.add(strength, period, self.is_driving)
        if self.usual.driving_time < APPRENTICESHIP or rocking < LEAST_ROCKING * self.jerk:
            return 0.0
        return strength / limit

    def _measure(
        self, period: float, force: Vector, rates: Vector, up: Vector
    ) -> tuple[float, float]:
        self._steady_force = blend(self._steady_force, force, gain(period, 0.1))
        self._recent_force = blend(self._recent_force, force, gain(period, 0.05))
        self._steady_rates = blend(self._steady_rates, rates, gain(period, 0.3))
        self._recent_rates = blend(self._recent_rates, rates, gain(period, 0.03))
        turning, rocking = split(minus(rates, self._steady_rates), up)
        self.jerk = self._jerks.update(split(minus(force, self._steady_force), up)[1], period)
        bumps = self._bumps.update(split(minus(force, self._recent_force), up)[0], period)
        swerve = self._swerves.update(split(minus(rates, self._recent_rates), up)[0], period)
        self.is_driving = self.jerk > 0.4 or abs(turning) + rocking > 0.06
        return self.jerk * math.sqrt(swerve / (bumps + 0.5)), self._rocking.update(rocking, period)
