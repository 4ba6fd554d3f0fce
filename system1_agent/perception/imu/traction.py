"""Compares what the wheels say with what the body feels."""

from ...vocabulary import Motion, Velocity
from .filters import Lasting, gain
from .motion_event import MotionEvent

LEAST_TURN = 0.3  # rad/s
LEAST_SPEED = 0.08  # m/s
# A skid-steered robot turns only about half as fast as its wheels say.
LEAST_AGREEMENT = 0.2
LEAST_VIBRATION = 0.35  # of the usual at that speed
LASTING = 0.8


class Traction:
    def __init__(self) -> None:
        self._turn = 0.0
        self._vibration_by_speed = 0.0  # while it drives and gets somewhere
        self._driven = self._usual_speed = 0.0
        self._slipping, self._stalling = Lasting(), Lasting()

    def update(
        self, interval: float, wheels: Velocity | None, turn: float, vibration: float
    ) -> MotionEvent | None:
        self._turn += (abs(turn) - self._turn) * gain(interval, 0.1)
        if wheels is None:
            self._slipping.time = self._stalling.time = 0.0
            return None
        slower, faster = sorted((self._turn, abs(wheels.turn)))
        slips = faster > LEAST_TURN and slower < LEAST_AGREEMENT * faster
        if self._slipping.update(slips, interval) >= LASTING:
            said = f"the wheels turn it at {abs(wheels.turn):.2f} rad/s"
            return MotionEvent(Motion.SLIP, 0.9, f"{said}, but it turns at {self._turn:.2f}")
        speed = wheels.speed
        # Part of the vibration is noise, which does not grow with the speed.
        expected = self._vibration_by_speed * min(speed, self._usual_speed)
        moves = speed > LEAST_SPEED
        stalls = moves and self._driven > 3 and vibration < LEAST_VIBRATION * expected
        if moves and not stalls:
            self._driven += interval
            self._usual_speed += (speed - self._usual_speed) * gain(interval, 2.0)
            # It follows the smoothest floor: rough ground must not make the next seem a stall.
            change = vibration / speed - self._vibration_by_speed
            share = gain(interval, 60.0 if change > 0 else 3.0)
            self._vibration_by_speed += change * (
                gain(interval, 1.0) if self._driven < 3 else share
            )
        if self._stalling.update(stalls, interval) >= LASTING:
            felt = f"it shakes by {vibration:.2f} m/s² and not the usual {expected:.2f}"
            return MotionEvent(Motion.STALL, 0.85, f"the wheels say {speed:.2f} m/s, but {felt}")
        return None
