"""Notices that the robot is picked up, and that it is put down."""

import math

from ...vocabulary import Motion, Velocity
from .attitude import Attitude
from .filters import Lasting, Rms, Vector, blend, gain, split
from .motion_event import MotionEvent

LEAST_RISE = 0.1  # m/s
UNKNOWN_SPEED = 0.7  # m/s, assumed without odometry
WANDER = 2.0  # times what vibration explains
ON_ITS_SIDE = 1.0  # rad
STILL_WOBBLE = 0.04  # rad/s; a hand is never this steady for long
STILL_HEAVE = 0.3  # m/s²
STILL_AFTER_SINKING = 0.5
STILL_WITHOUT_SINKING = 3.0  # it may have been put on a table
LONGEST_HEAVE = 2.5  # s; what pushes one way for longer is an error in the gravity that was learnt


class Lifting:
    def __init__(self, force: Vector) -> None:
        self._gravity = math.hypot(*force)  # as this IMU reads it: cheap ones are 5% off
        self._age = self._rise = self._heave = self._last_heave = self._slope = 0.0
        self._chance = self._usual_rise = 0.0
        self._rates: Vector = (0.0, 0.0, 0.0)
        self._bumps = Rms(0.5)
        self._still, self._rising, self._heaving = Lasting(), Lasting(), Lasting()
        self._has_sunk = False
        self._felt: MotionEvent | None = None

    def resume(self) -> None:
        """After a gap in the readings, or a fall."""
        self._rise, self._has_sunk = 0.0, True

    def update(
        self,
        interval: float,
        force: Vector,
        rates: Vector,
        attitude: Attitude,
        wheels: Velocity | None,
    ) -> MotionEvent | None:
        drift = self._follow(interval, force, attitude)
        self._rates = blend(self._rates, rates, gain(interval, 0.1))
        wobble = split(self._rates, attitude.up)[1]
        is_still = wobble < STILL_WOBBLE and abs(self._heave) < STILL_HEAVE
        still_for = self._still.update(is_still, interval)
        # Driving explains some rise: up a slope, and by chance from its vibration.
        speed = wheels.speed if wheels else UNKNOWN_SPEED
        # The rise that vibration left fades slowly after a stop, and so must the allowance for it.
        lingering = self._chance * (1 - gain(interval, 2.0))
        self._chance = max(drift * min(1.0, 0.2 + 5 * speed), lingering)
        # On rough ground the rise wanders off slowly, where a hand makes it leap.
        self._usual_rise += (self._rise - self._usual_rise) * gain(interval, 0.7)
        wander = min(max(self._usual_rise, 0.0), WANDER * self._chance)
        explained = speed * self._slope + self._chance + wander
        rising_for = self._rising.update(self._rise > LEAST_RISE + explained, interval)
        if self._felt:
            self._has_sunk = self._has_sunk or self._rise < -2 * LEAST_RISE
            if still_for >= (STILL_AFTER_SINKING if self._has_sunk else STILL_WITHOUT_SINKING):
                self._felt, self._rise = None, 0.0
        elif rising_for >= 0.1:
            self._has_sunk = False
            self._felt = MotionEvent(Motion.LIFTED, 0.9, f"it rose at {self._rise:.2f} m/s")
        elif attitude.tilt > ON_ITS_SIDE and wobble > STILL_WOBBLE:
            self._has_sunk = True
            self._felt = MotionEvent(
                Motion.LIFTED, 0.9, f"it was turned over at {wobble:.1f} rad/s"
            )
        return self._felt

    def _follow(self, interval: float, force: Vector, attitude: Attitude) -> float:
        """Integrates the vertical speed, and returns how wrong vibration may have made it."""
        self._age += interval
        # A push along the floor shows in some of these three views, and a lift in all.
        views = (split(force, attitude.up)[0], split(force, attitude.level)[0], math.hypot(*force))
        heave = min([view - self._gravity for view in views], key=abs)
        if self._age < 0.5:
            self._gravity += heave * interval / (self._age + 0.01)
        else:
            self._gravity += max(-0.2, min(0.2, heave)) * gain(interval, 3.0)
            self._rise += heave * interval - self._rise * gain(interval, 2.0)
        self._heave += (heave - self._heave) * gain(interval, 0.15)
        if self._heaving.update(abs(self._heave) > STILL_HEAVE, interval) > LONGEST_HEAVE:
            self._gravity, self._heave = self._gravity + self._heave, 0.0
            self.resume()
        self._slope = max(attitude.tilt, self._slope * (1 - gain(interval, 2.0)))
        step, self._last_heave = heave - self._last_heave, heave
        return 1.8 * math.sqrt(interval) * self._bumps.update(step, interval)
