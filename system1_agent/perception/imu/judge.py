"""The IMU's judge."""

import math

from ...settings.imu import ImuSettings
from ...vocabulary import ImuReading, InputError, Judgment, Motion
from ..judge import Judge


class ImuJudge(Judge[ImuSettings, ImuReading]):
    needs_mount = False

    def forget(self) -> None:
        self._last: tuple[float, ...] | None = None
        self._level: tuple[float, ...] | None = None
        self._impact = (-math.inf, "")

    def judge(self, reading: ImuReading, captured: float) -> Judgment:
        force = reading.linear_acceleration
        if not 0 < math.hypot(*force) < math.inf:
            raise InputError("its acceleration is zero or not a number")
        step = math.dist(force, self._last or force)
        self._last, self._level = force, self._level or force
        if step > 6:
            self._impact = (captured, f"a shock of {step:.1f} m/s²")
        if captured - self._impact[0] < 0.25:
            return self.judgment(captured, label=Motion.IMPACT.value, reason=self._impact[1])
        return self.judgment(captured, label=Motion.STEADY.value)
