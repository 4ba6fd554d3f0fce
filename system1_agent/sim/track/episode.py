"""Runs episodes, one after another, in one Gazebo."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Protocol

from ...agent import Agent
from ...settings import Settings
from ...vocabulary import ImageReading, Input, Reading, Step
from ..gazebo import Gazebo
from ..robot import Hardware, SimulatedRobot, Truth
from ..scene import WORLD, Stage
from .legs import LegUnderWay, LostError
from .scenario import Goal, Scenario

# The robot stands this long before it is first commanded, as its sensors' first readings come in.
WAKING = 0.5
DRIVER_TICKS = 3


class Guard(Protocol):
    """What stands between the driver and the motors: an `Agent`, or a bridge to the nodes."""

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step: ...


@dataclass(frozen=True)
class Result:
    failure: str  # empty if it passed
    seconds: float
    gap: float | None = None  # m, at its first stop
    pace: float | None = None  # the share of the asked speed, on its first leg that asks for one


@dataclass
class Episode:
    scenario: Scenario
    settings: Settings
    result: Result = Result("", 0.0)
    moments: list[tuple[Truth, Step]] = field(default_factory=list)
    frames: dict[float, ImageReading] = field(default_factory=dict)  # by time of arrival


class Track:
    def __init__(self) -> None:
        self._gazebo = Gazebo(WORLD)
        self._stage = Stage(self._gazebo)
        self._robot: SimulatedRobot | None = None

    def __enter__(self) -> Track:
        return self

    def __exit__(self, *_: object) -> None:
        self._gazebo.close()

    def run(
        self,
        scenario: Scenario,
        settings: Settings,
        hardware: Hardware,
        seed: int,
        guard: Guard | None = None,
    ) -> Episode:
        """The guard's clock starts at zero, so it must be a new one. By default it is an Agent."""
        episode = Episode(scenario, replace(settings, mode=scenario.mode))
        guard = guard or Agent(episode.settings)
        if self._robot:
            self._robot.remove()
            self._robot = None
        self._stage.show(scenario.scene)
        self._robot = SimulatedRobot(self._gazebo, settings, hardware, scenario.start, seed)
        _Run(episode, guard, self._robot, self._stage).drive()
        return episode


class _Run:
    def __init__(self, episode: Episode, guard: Guard, robot: SimulatedRobot, stage: Stage) -> None:
        self._episode = episode
        self._guard = guard
        self._robot = robot
        self._stage = stage
        self._start = robot.time + WAKING
        self._may_touch = ""

    def drive(self) -> None:
        episode, robot = self._episode, self._robot
        while robot.time < self._start:
            self._tick([])
        failure, gap, pace = "", None, None
        for name, leg in episode.scenario.legs.items():
            if leg.take_away:
                self._stage.take_away(leg.take_away)
            # What it was asked to touch it may go on touching, until the override ends.
            if leg.goal is Goal.TOUCH or not leg.override:
                self._may_touch = leg.thing if leg.goal is Goal.TOUCH else ""
            under_way = LegUnderWay(leg, episode.scenario.scene, episode.settings, robot.truth)
            try:
                self._drive_leg(under_way)
            except LostError as lost:
                failure = f"{name}: {lost}"
            gap = under_way.gap if gap is None else gap
            if pace is None and leg.pace:
                pace = under_way.pace
            if failure:
                break
        episode.result = Result(failure, round(robot.time - self._start, 2), gap, pace)

    def _drive_leg(self, leg: LegUnderWay) -> None:
        robot, time_limit = self._robot, self._episode.scenario.time_limit
        while True:
            speaks = len(self._episode.moments) % DRIVER_TICKS == 0
            step = self._tick(leg.driver(robot.truth) if speaks else [])
            # The body meets the floor only when a wheel or a caster has gone over its edge.
            if robot.truth.has_fallen or "floor" in robot.truth.touching:
                raise LostError("fell")
            if touched := robot.truth.touching - {self._may_touch}:
                raise LostError(f"touched {min(touched)}")
            if leg.is_won(robot.truth, step.decision):
                return
            if robot.time - self._start >= time_limit:
                raise LostError(f"not done in {time_limit:g} s")

    def _tick(self, from_driver: list[Input]) -> Step:
        inputs: list[Reading | Input] = [*self._robot.advance(), *from_driver]
        step = self._guard.step(self._robot.time, inputs)
        if not step.decision.silent:
            self._robot.command(step.decision.sent)
        self._episode.moments.append((self._robot.truth, step))
        for each in inputs:
            if isinstance(each, ImageReading):
                self._episode.frames[self._robot.time] = each
        return step
