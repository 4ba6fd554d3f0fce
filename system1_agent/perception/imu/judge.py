"""The IMU's judge: it asks each part, and tells the gravest thing that any of them felt."""

import math

from ...vocabulary import ImuReading, InputError, Judgment, Motion, Mount, Velocity
from ...vocabulary.twists import Twists
from ..judge import Judge
from .attitude import Attitude
from .filters import GRAVITY, Lasting, Vector, angle, gain, scaled, split
from .impacts import Impacts
from .lifting import Lifting
from .motion_event import MotionEvent
from .settings import ImuSettings
from .traction import Traction
from .units import MissingGravity, Units, in_si
from .wild_samples import Sample, WildSamples

LONGEST_INTERVAL = 0.3  # s; the filters start again after a longer gap
ODOMETRY_LASTS = 0.5
WEIGHTLESS = 0.3 * GRAVITY
FALL_TIME = 0.08  # s, which is 3 cm
TILT_TIME = 0.15
FROZEN_TIME, LEAST_NOISE = 1.0, 1e-6  # s and rad/s
TURN_TIME = 0.045  # s over which the turn rate is smoothed: half the time between two judgments
NO_TILT = "its driver takes gravity out, so it cannot feel a tilt"
STEADY = MotionEvent(Motion.STEADY, 1.0, "")


class ImuJudge(Judge[ImuSettings, ImuReading]):
    needs_mount = False

    def forget(self) -> None:
        self._units, self._twists, self._wild = Units(), Twists(), WildSamples()
        self._gravity = MissingGravity()
        self._body: _Body | None = None
        self._said: Judgment | None = None
        self._last: Sample | None = None
        self._believed_at = self._changed_at = -math.inf
        self._disagreeing = Lasting()

    def judge(self, reading: ImuReading, captured: float) -> Judgment:
        if not reading.has_acceleration:
            raise InputError("it measures no acceleration; use the IMU's raw topic")
        new, wheels = Sample(captured, *in_si(reading, self.settings)), self._wheels(captured)
        samples = self._wild.believed(new, wheels, self.mount or Mount(), self.robot.max_speed)
        if self._said is None or captured - self._said.captured > LONGEST_INTERVAL:
            samples = [new]
        for sample in samples:
            self._said = None  # in case this one is nonsense
            self._said = self._judged(sample, wheels, reading.has_angular_velocity)
        assert self._said
        return self._said

    def _judged(self, sample: Sample, wheels: Velocity | None, has_rates: bool) -> Judgment:
        (captured, force, rates), last, self._last = sample, self._last, sample
        interval = min(max(captured - (last.time if last else -math.inf), 0.0), LONGEST_INTERVAL)
        if last is None or (last.force, last.rates) != (force, rates):
            self._changed_at = captured
        was_missing = self._gravity.is_missing
        force = self._gravity.restored(force, interval, self.mount or Mount())
        if self._gravity.is_missing != was_missing:
            self._units, self._body = Units(), None
        # What it has learnt in its first moments is void if nonsense follows.
        body, self._body = self._body, self._body if self._units.has_settled else None
        self._units.check(force, rates, self.settings, captured, interval)
        body = self._body = body or _Body(force, rates)
        if captured - self._believed_at > LONGEST_INTERVAL:
            body.resume(force, rates)
            interval = 0.0
        self._believed_at = captured
        body.attitude.update(force, rates, interval, self.mount)
        self._check_gyroscope(captured, interval, body.attitude)
        unchanged_for = captured - self._changed_at
        # A simulator's ideal IMU may rightly repeat itself, but it shows no noise when it does.
        if unchanged_for > FROZEN_TIME and min(map(abs, rates)) > LEAST_NOISE:
            raise InputError("frozen, even the noise in its readings stays the same")
        if unchanged_for >= LONGEST_INTERVAL:  # a frozen IMU says nothing about the wheels
            wheels = None
        if wheels and not has_rates:  # then nothing can contradict the wheels
            rates = scaled(body.attitude.up, wheels.turn)
        felt = body.feel(captured, interval, force, rates, wheels, self.settings)
        return self.judgment(
            captured,
            label=felt.motion.value,
            confidence=felt.confidence,
            reason=felt.reason,
            unchanged_for=unchanged_for,
            turn_rate=body.turn_rate if has_rates else None,
            warning=NO_TILT * self._gravity.is_missing,
        )

    def _wheels(self, time: float) -> Velocity | None:
        odometry = self.odometry
        if odometry and time - odometry.stamp < ODOMETRY_LASTS and odometry.velocity.is_finite:
            return self._twists.velocity(odometry)
        return None

    def _check_gyroscope(self, time: float, interval: float, attitude: Attitude) -> None:
        """A gyroscope's bias in deg/s, taken for rad/s, seems to roll a robot that is at rest."""
        disagrees = attitude.rolling > 0.5 and angle(attitude.push, attitude.up) < 0.1
        if self._disagreeing.update(disagrees, interval) > 1.0:
            symptom = f"it claims to roll at {attitude.rolling:.1f} rad/s while gravity stays put"
            self._units.refuse_rates(time, symptom)


class _Body:
    def __init__(self, force: Vector, rates: Vector) -> None:
        self.attitude, self.turn_rate = Attitude(force), 0.0
        self._impacts = Impacts(force, rates)
        self._lifting = Lifting(force)
        self._traction = Traction()
        self._falling, self._tilted = Lasting(), Lasting()

    def resume(self, force: Vector, rates: Vector) -> None:
        self.attitude.resume(force)
        self._impacts.resume(force, rates)
        self._lifting.resume()

    def feel(
        self,
        time: float,
        interval: float,
        force: Vector,
        rates: Vector,
        wheels: Velocity | None,
        settings: ImuSettings,
    ) -> MotionEvent:
        attitude, weight = self.attitude, math.hypot(*force)
        if self._falling.update(weight < WEIGHTLESS, interval) >= FALL_TIME:
            self._lifting.resume()
            return MotionEvent(Motion.FREE_FALL, 1.0, f"gravity reads {weight:.1f} m/s²")
        lifted = self._lifting.update(interval, force, rates, attitude, wheels)
        impact = self._impacts.update(time, interval, force, rates, attitude, settings.sensitivity)
        turn = split(rates, attitude.up)[0]
        self.turn_rate += (turn - self.turn_rate) * gain(interval, TURN_TIME)
        stuck = self._traction.update(interval, wheels, turn, self._impacts.vibration)
        # Once tilted, it must come well back, or a robot on the limit would stop and go.
        limit = settings.max_tilt * (0.9 if self._tilted.time >= TILT_TIME else 1)
        tilted = None
        if self._tilted.update(attitude.tilt > limit, interval) >= TILT_TIME:
            tilted = MotionEvent(
                Motion.TILT, 1.0, f"it leans by {math.degrees(attitude.tilt):.0f}°"
            )
        if stuck and impact and impact.motion is not Motion.IMPACT:
            impact = None
        return lifted or tilted or impact or stuck or STEADY
