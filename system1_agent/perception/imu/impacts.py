"""Tells collisions from driving, by limits that grow with the robot's usual vibration."""

import math

from ...vocabulary import Motion
from .attitude import Attitude
from .filters import Usual, Vector, gain, minus, split
from .knock import Knock
from .motion_event import MotionEvent

# Wheels on a floor cannot push a small robot much harder than this, in m/s².
MOTORS = 3.5
HOLD = 0.25
JOLT_SHARE = 0.85  # of the limit for a blow
DOUBT_SHARE = 0.42  # of the limit for a knock


class Impacts:
    def __init__(self, force: Vector, rates: Vector) -> None:
        self.knock = Knock(force, rates)
        self.usual_vibration = Usual(quantile=0.5)
        self.vibration = 0.0  # m/s², the mean horizontal change from one reading to the next
        self._age = 0.0
        self._last = force
        self._felt: MotionEvent | None = None
        self._felt_at = -math.inf

    def resume(self, force: Vector, rates: Vector) -> None:
        """After a gap in the readings."""
        self.knock.resume(force, rates)
        self._last = force

    def update(
        self,
        time: float,
        interval: float,
        force: Vector,
        rates: Vector,
        attitude: Attitude,
        sensitivity: float,
    ) -> MotionEvent | None:
        self._age += interval
        step = split(minus(force, self._last), attitude.up)[1]
        self._last = force
        # Vibration's peaks grow faster than its mean, but add up to little change in speed.
        rough = max(self.vibration, self.usual_vibration.value)
        shock, shove = attitude.horizontal(force), attitude.horizontal(attitude.push)
        hard = max(shock / (1.5 * MOTORS + 25 * rough**3), shove / (MOTORS + rough))
        # At first neither the vertical nor the vibration is known.
        hard *= sensitivity if self._age > 0.2 else 0.0
        usual = self.usual_vibration.value
        soft = sensitivity * self.knock.update(interval, force, rates, attitude.level, usual)
        if hard >= 1:
            self.knock.usual.spoil()
            self.usual_vibration.spoil()
            confidence = 1 - 0.05 / hard
            self._hold(time, MotionEvent(Motion.IMPACT, confidence, f"a blow of {shock:.1f} m/s²"))
        elif soft >= 1:
            reason = f"a knock of {self.knock.jerk:.1f} m/s² that turned it"
            self._hold(time, MotionEvent(Motion.IMPACT, 0.9 - 0.08 / soft, reason))
        elif hard >= JOLT_SHARE:
            self._hold(time, MotionEvent(Motion.JOLT, 0.9, f"a jolt of {shock:.1f} m/s²"))
        elif soft >= DOUBT_SHARE:
            reason = f"a slight knock of {self.knock.jerk:.1f} m/s²"
            self._hold(time, MotionEvent(Motion.STEADY, round(1.05 - 0.5 * soft, 1), reason))
        if hard < 1:
            # Clipped, so that the start of a blow does not pass for rough ground.
            share = max(gain(interval, 0.5), interval / (self._age + 0.01))
            self.vibration += (min(step, 3 * self.vibration + 0.5) - self.vibration) * share
        self.usual_vibration.add(self.vibration, interval, self.knock.is_driving)
        return self._felt if time - self._felt_at <= HOLD else None

    def _hold(self, time: float, felt: MotionEvent) -> None:
        """One collision rings for a while, and is told by its strongest moment."""
        held = self._felt if time - self._felt_at <= HOLD else None
        if held is None or _severity(felt) >= _severity(held):
            self._felt, self._felt_at = felt, time
        elif felt.motion is Motion.IMPACT:
            self._felt_at = time


def _severity(felt: MotionEvent) -> float:
    if felt.motion is Motion.STEADY:
        return -felt.confidence
    return felt.confidence + (felt.motion is Motion.IMPACT)
