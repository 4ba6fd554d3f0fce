"""What is usual for this robot when it drives."""

from collections import deque

STRETCH = 2.0
REMEMBERED = 300
# After its youth it rises slowly, so that a run of collisions does not become the usual.
YOUTH = 30.0
GROWTH = 1.005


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
