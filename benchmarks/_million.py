"""A long life for the core: the corridor's readings through `Agent`, one decision for each."""

from __future__ import annotations

import gc
import heapq
import os
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, cycle, islice
from typing import Any

from system1_agent.agent import Agent
from system1_agent.perception.sensor_type import type_of
from system1_agent.settings import Settings
from system1_agent.vocabulary import Command, Input, Odometry, Pose, Reading, Velocity

from . import _corridor
from ._corridor import DRIVER_RATE, HALT_EVERY, RATES, SPEED
from ._rig import megabytes

Timed = Iterator[tuple[float, Reading | Input]]
BOX_EVERY = 30  # frames
SAMPLE, TURN = 20_000, 100  # decisions


class Life:
    """The camera's two judgments are made once: the model's cost is no part of the core's."""

    def __init__(self) -> None:
        settings = _corridor.demo_robot()
        self._agent = Agent(settings, unjudged=["camera"])
        streams = [_driver(), _wheels(), _camera(settings)]
        streams += [_readings(name, settings) for name in self._agent.judges]
        self._inputs = heapq.merge(*streams, key=lambda timed: timed[0])
        self.decisions = self.moving = self.cases = 0

    def live(self, decisions: int) -> float:
        """The processor's seconds."""
        began = time.process_time()
        for now, given in islice(self._inputs, decisions):
            step = self._agent.step(now, [given])
            self.moving += not step.decision.sent.is_zero
            self.cases += len(step.cases)
        self.decisions += decisions
        return time.process_time() - began


def measure(decisions: int) -> dict[str, Any]:
    old = Life()
    old.live(SAMPLE)
    gc.collect()
    memory_before = megabytes(os.getpid(), "Anonymous")
    while old.decisions < decisions:
        old.live(min(SAMPLE, decisions - old.decisions))
        print(f"\r{old.decisions}/{decisions}", end="", file=sys.stderr)
    print(file=sys.stderr)
    gc.collect()
    memory_after = megabytes(os.getpid(), "Anonymous")
    lived = {"decisions": old.decisions, "moving": old.moving / old.decisions, "cases": old.cases}
    # A young one takes turns with the old, so that the machine's moods fall on both alike.
    young = Life()
    young.live(SAMPLE)
    turns = [(young.live(TURN), old.live(TURN)) for _ in range(SAMPLE // TURN)]
    first, last = (statistics.median(each) / TURN * 1000 for each in zip(*turns, strict=True))
    return {**lived, "own": [memory_before, memory_after], "milliseconds": [first, last]}


def _times(rate: float) -> Iterator[float]:
    return (HALT_EVERY + number / rate for number in count())


def _driver() -> Timed:
    return ((now, Command(Velocity(SPEED))) for now in _times(DRIVER_RATE))


def _wheels() -> Timed:
    driven = 0.0
    for now in _times(DRIVER_RATE):
        speed = 0.0 if _corridor.is_halted(now) else SPEED
        driven += speed / DRIVER_RATE
        yield now, Odometry(now, Pose(driven), Velocity(speed))


def _readings(name: str, settings: Settings) -> Timed:
    sensor = settings.sensors[name]
    for now, reading in zip(_times(RATES[sensor.type]), cycle(_corridor.readings(name, sensor))):
        yield now, replace(reading, stamp=now)


def _camera(settings: Settings) -> Timed:
    judge = type_of(camera := settings.sensors["camera"]).make_judge("camera", camera)
    assert judge
    free, box = (
        judge.judge(_corridor.frames("camera", blocked=blocked)[0], 0.0)
        for blocked in (False, True)
    )
    assert free and box
    for number, now in enumerate(_times(RATES["camera"]), 1):
        shows_box = number % BOX_EVERY == 0 or _corridor.is_halted(now)
        yield now, replace(box if shows_box else free, captured=now)
