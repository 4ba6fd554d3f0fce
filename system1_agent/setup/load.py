"""What a robot file costs on this computer, at the rates at which its sensors were heard."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..arbitration.arbiter import Arbiter
from ..perception.judge import REPEAT_PERIOD
from ..settings import Settings
from ..vocabulary import Command, Mode, Odometry, Pose, Problem, Velocity, warning
from .sensor_check import SensorCheck

# Of a core. Code that runs in short bursts is slower than in the loops that are timed here.
MOST_SHARE = 0.5
STEPS = 40  # a second: one for each command, and up to as many for judgments that cannot wait
TIMED = 2.0  # s of driving


class JudgeLoad(NamedTuple):
    sensor: str
    seconds: float  # for one reading
    rate: float  # readings that are judged in a second
    has_max_rate: bool

    @property
    def share(self) -> float:
        """Of a core. A judge that cannot keep up drops readings, so it takes one at most."""
        return min(self.seconds * self.rate, 1.0)


class Load(NamedTuple):
    judges: list[JudgeLoad]  # the costliest comes first
    arbiter: float  # a share of a core
    messages: float  # the same

    @property
    def share(self) -> float:
        return sum(judge.share for judge in self.judges) + self.arbiter + self.messages

    def lines(self) -> Iterator[str]:
        for judge in self.judges:
            cost = f"{judge.seconds * 1000:.2f} ms a reading, {judge.rate:.0f} times a second"
            yield f"time    {judge.sensor}: {cost}, which is {judge.share:.1%} of a core"
        if self.judges:
            yield (
                f"While it drives, the agent will take at least {self.share:.0%} of a core: "
                f"{self.arbiter:.0%} for the arbiter, {self.messages:.0%} for ROS's messages, "
                "and the rest for the judges."
            )

    def problems(self) -> Iterator[Problem]:
        if not self.judges or self.share <= MOST_SHARE:
            return
        worst, busiest = self.judges[0], max(self.judges, key=lambda judge: judge.rate)
        symptom = f"the agent will take at least {self.share:.0%} of a core"
        if worst.has_max_rate and worst.share >= self.messages:
            remedy = f"lower sensors.{worst.sensor}.max_rate"
        elif worst.share >= self.messages:
            remedy = f"have the driver of {worst.sensor} send less often"
        else:
            remedy = f"have the driver of {busiest.sensor} send less often, or send smaller frames"
        yield warning("processor", symptom, f"{remedy}, if this computer is short of time")


def measure_load(settings: Settings, checks: Sequence[SensorCheck], messages: float) -> Load:
    judges = [
        JudgeLoad(c.name, c.judging_time, min(1 / period, c.max_rate), c.max_rate < math.inf)
        for c in checks
        if c.judging_time and (period := c.topic.period)
    ]
    judges.sort(key=lambda judge: -judge.share)
    return Load(judges, _arbiters_share(settings, checks), messages)


def _arbiters_share(settings: Settings, checks: Sequence[SensorCheck]) -> float:
    """An arbiter that nothing hears is told to drive, with each sensor's last judgment repeated."""
    arbiter = Arbiter(replace(settings, mode=Mode.GUARD))
    latest = [check.judgments[-1] for check in checks if check.judgments]
    forward, began = Command(Velocity(settings.robot.max_speed)), time.thread_time()
    for number in range(round(TIMED * STEPS)):
        now, turn = number / STEPS, number % round(REPEAT_PERIOD * STEPS)
        judgments = [] if turn else [replace(each, captured=now) for each in latest]
        arbiter.step(now, [*judgments, Odometry(now, Pose(), Velocity()), forward])
    return (time.thread_time() - began) / TIMED
