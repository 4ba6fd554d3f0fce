"""Tells collisions from driving, by limits that grow with the robot's usual vibration."""

import math

from ...vocabulary import Motion
from .attitude import Attitude
from .filters import Vector, gain, minus, split
from .felt import Felt
from .knock import Knock
from .usual import Usual

# Wheels on a floor cannot push a small robot much harder than this, in m/s².
MOTORS = 3.5
HOLD = 0.25
JOLT_SHARE = 0.85  # of a limit


class Impacts:
    def __init__(self, force: Vector, rates: Vector) -> None:
        self.knock = Knock(force, rates)
        self.usual_vibration = Usual(quantile=0.5)
        self.vibration = 0.0  # m/s², the mean horizontal change from one reading to the next
        self._age = 0.0
        self._last = force
        self._felt: Felt | None = None
        self._felt_at = -math.inf

    def resume(self, force: Vector, rates: Vector) -> None:
        """After a gap in the readings."""
        self.knock.resume(force, rates)
        self._last = force

    def update(
        self, time: float, interval: float, force: Vector, rates: Vector, attitude: Attitude
    ) -> Felt | None:
        self._age += interval
        step = split(minus(force, self._last), attitude.up)[1]
        self._last = force
        # Vibration's peaks grow faster than its mean, but add up to little change in speed.
        rough = max(self.vibration, self.usual_vibration.value)
        shock, shove = attitude.horizontal(force), attitude.horizontal(attitude.push)
        hard = max(shock / (1.5 * MOTORS + 25 * rough**3), shove / (MOTORS + rough))
        if self._age < 0.2:
            hard = 0.0  # neither the vertical nor the vibration is known yet
        soft = self.knock.update(interval, force, rates, attitude.up, self.usual_vibration.value)
        if hard >= 1:
            self.knock.usual.spoil()
            self.usual_vibration.spoil()
            confidence = 1 - 0.05 / hard
            self._hold(time, Felt(Motion.IMPACT, confidence, f"a blow of {shock:.1f} m/s²"))
        elif soft >= 1:
            reason = f"a knock of {self.knock.jerk:.1f} m/s² that turned it"
            self._hold(time, Felt(Motion.IMPACT, 0.9 - 0.08 / soft, reason))
        elif hard >= JOLT_SHARE:
            self._hold(time, Felt(Motion.JOLT, 0.9, f"a jolt of {shock:.1f} m/s²"))
        if hard < 1:
            # Clipped, so that the start of a blow does not pass for rough ground.
            share = max(gain(interval, 0.5), interval / (self._age + 0.01))
            self.vibration += (min(step, 3 * self.vibration + 0.5) - self.vibration) * share
        self.usual_vibration.add(self.vibration, interval, self.knock.is_driving)
        return self._felt if time - self._felt_at <= HOLD else None

    def _hold(self, time: float, felt: Felt) -> None:
        """One collision rings for a while, and is told by its strongest moment."""
        held = self._felt if time - self._felt_at <= HOLD else None
        if held and held.motion is Motion.IMPACT:
            if felt.motion is not Motion.IMPACT:
                return
            felt = max(held, felt, key=lambda felt: felt.confidence)
        self._felt, self._felt_at = felt, time
