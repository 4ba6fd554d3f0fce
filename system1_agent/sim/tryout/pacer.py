"""Holds a simulation back to real time, for somebody who watches it."""

import time as wall
from collections.abc import Iterable

from ...vocabulary import Input, Reading, Step
from ..robot import TICK
from ..track import Guard


class Pacer:
    """A guard that wraps another. Time that was lost is not made up for."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._due = 0.0

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        now = wall.monotonic()
        self._due = max(self._due + TICK, now - 5 * TICK)
        wall.sleep(max(self._due - now, 0.0))
        return self._guard.step(time, inputs)
