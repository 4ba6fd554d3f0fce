"""The recent values of one feature, and their statistic."""

import math
from collections import deque

import numpy as np

from .settings import FeatureSettings

MAX_VALUES = 2000


class Window:
    def __init__(self, settings: FeatureSettings) -> None:
        self._settings = settings
        length = 1 if settings.statistic == "last" else MAX_VALUES
        self._times: deque[float] = deque(maxlen=length)
        self._values: deque[float] = deque(maxlen=length)

    @property
    def newest(self) -> float:
        return self._times[-1] if self._times else -math.inf

    @property
    def overflows(self) -> bool:
        return len(self._times) == MAX_VALUES

    def add(self, time: float, value: float) -> None:
        self._times.append(time)
        self._values.append(value)
        while time - self._times[0] > self._settings.window:
            self._times.popleft()
            self._values.popleft()

    def value(self) -> float:
        statistic = self._settings.statistic
        if statistic == "last":
            return self._values[-1]
        if statistic == "change":
            return self._values[-1] - self._values[0]
        with np.errstate(all="ignore"):
            return float(getattr(np, statistic)(self._values))
