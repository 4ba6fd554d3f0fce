"""What the judges cost on this computer, at the rates at which their sensors were heard."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..vocabulary import Problem, warning
from .sensor_check import SensorCheck

MOST_SHARE = 0.5  # of a core


class JudgeLoad(NamedTuple):
    sensor: str
    seconds: float  # for one reading
    rate: float  # readings that are judged in a second
    has_max_rate: bool

    @property
    def share(self) -> float:
        """Of a core. A judge that cannot keep up drops readings, so it takes one at most."""
        return min(self.seconds * self.rate, 1.0)


def judge_loads(checks: Iterable[SensorCheck]) -> list[JudgeLoad]:
    """The costliest comes first."""
    loads = []
    for check in checks:
        most = getattr(check.sensor, "max_rate", math.inf)
        if check.judging_time and (period := check.topic.period):
            rate = min(1 / period, most)
            loads.append(JudgeLoad(check.name, check.judging_time, rate, most < math.inf))
    return sorted(loads, key=lambda load: -load.share)


def load_lines(loads: Sequence[JudgeLoad]) -> Iterator[str]:
    for load in loads:
        cost = f"{load.seconds * 1000:.2f} ms a reading, {load.rate:.0f} times a second"
        yield f"time    {load.sensor}: {cost}, which is {load.share:.1%} of a core"
    if loads:
        total = sum(load.share for load in loads)
        yield f"The judges take {total:.0%} of a core. The arbiter and ROS's messages come on top."


def load_problems(loads: Sequence[JudgeLoad]) -> Iterator[Problem]:
    if (total := sum(load.share for load in loads)) > MOST_SHARE:
        worst = loads[0]
        remedy = (
            f"lower sensors.{worst.sensor}.max_rate"
            if worst.has_max_rate
            else f"have the driver of {worst.sensor} send less often"
        )
        symptom = f"the judges take {total:.0%} of a core, and {worst.sensor}'s {worst.share:.0%}"
        yield warning("processor", symptom, f"{remedy}, if this computer is short of time")
