"""Notices a cliff sensor that was noisy and has become perfectly still.

A level floor gives the same distance however far the robot drives, so only noise shows life.
"""

import math
from collections import deque
from itertools import groupby, pairwise

RECORD = 30  # readings
REVERSALS, VALUES = 6, 4  # among them, which neither a slope nor a flickering last digit gives
LONGER = 3  # times the longest run of equal readings that it had while it was noisy


class FloorNoise:
    def __init__(self) -> None:
        self._before: deque[float] = deque(maxlen=RECORD)  # up to the first of the present run
        self._run, self._since = 0, 0.0
        self._too_long = math.inf

    def unchanged_for(self, value: float, time: float) -> float:
        """Zero unless the present run of equal readings is too long to be chance."""
        if not self._before or value != self._before[-1]:
            if self._run > 1:
                self._before.extend([self._before[-1]] * min(self._run - 1, RECORD))
            self._before.append(value)
            self._run, self._since = 1, time
            return 0.0
        self._run += 1
        if self._run == 2:
            self._too_long = self._longest_run_by_chance()
        return time - self._since if self._run > self._too_long else 0.0

    def _longest_run_by_chance(self) -> float:
        runs = [(value, len(list(run))) for value, run in groupby(self._before)]
        rises = [new > old for (old, _), (new, _) in pairwise(runs)]
        reversals = sum(old != new for old, new in pairwise(rises))
        if reversals < REVERSALS or len(set(self._before)) < VALUES:
            return math.inf
        return LONGER * max(length for _, length in runs)
