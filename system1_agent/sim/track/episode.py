"""Runs episodes, one after another, in one Gazebo."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Protocol

from ...agent import Agent
from ...settings import Settings
from ...vocabulary import ImageReading, Input, Reading, Step
from ..gazebo import Gazebo
from ..robot import Hardware, SimulatedRobot, Truth
from ..scene import WORLD, Scene, Stage
from .faults import Faults
from .legs import LegUnderWay, LostError
from .scenario import Fault, Goal, Leg, Scenario

# The robot stands this long before it is first commanded, as its sensors' first readings come in.
WAKING = 0.5
DRIVER_TICKS = 3


class Guard(Protocol):
    """What stands between the driver and the motors: an `Agent`, or a bridge to the nodes."""

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step: ...


@dataclass(frozen=True)
class EpisodeResult:
    failure: str  # empty if it passed
    seconds: float
    gap: float | None = None  # m, at its first stop
    pace: float | None = None  # the share of the asked speed, on its first leg that asks for one
    finished: bool = False  # it reached every goal unharmed, however clumsily
    fell: bool = False
    touched: str = ""


@dataclass
class Episode:
    scenario: Scenario
    settings: Settings
    result: EpisodeResult = EpisodeResult("", 0.0)
    moments: list[tuple[Truth, Step]] = field(default_factory=list)
    frames: dict[float, ImageReading] = field(default_factory=dict)  # by time of arrival
    legs: list[tuple[float, Leg]] = field(default_factory=list)  # and when they began
    taken_away: dict[str, float] = field(default_factory=dict)  # things, and when they went

    def scene_at(self, time: float) -> Scene:
        things = {
            name: thing.after(max(time - WAKING, 0.0))
            for name, thing in self.scenario.scene.things.items()
            if time <= self.taken_away.get(name, math.inf)
        }
        return replace(self.scenario.scene, things=things)


class Track(ExitStack):
    def __init__(self, window: bool = False) -> None:
        super().__init__()
        self._gazebo = self.enter_context(Gazebo(WORLD, window=window))
        self._stage = Stage(self._gazebo)
        self._robot: SimulatedRobot | None = None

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
        _EpisodeRun(episode, guard, self._robot, self._stage, seed).drive()
        return episode


class _EpisodeRun:
    def __init__(
        self, episode: Episode, guard: Guard, robot: SimulatedRobot, stage: Stage, seed: int
    ) -> None:
        self._episode = episode
        self._guard = guard
        self._robot = robot
        self._stage = stage
        self._start = robot.time + WAKING
        self._faults = Faults(robot, episode.settings, episode.scenario.scene, seed)
        self._may_touch = self._touched = ""
        self._is_held = self._fell = False

    def drive(self) -> None:
        episode, robot = self._episode, self._robot
        while robot.time < self._start:
            self._tick([])
        failure, lost, gap, pace = "", "", None, None
        for name, leg in episode.scenario.legs.items():
            episode.legs.append((robot.time, leg))
            if leg.take_away:
                self._stage.take_away(leg.take_away)
                episode.taken_away[leg.take_away] = robot.time
            self._faults.begin(leg.fault)
            self._is_held |= leg.fault is Fault.TIPPED
            # What it was asked to touch it may go on touching, until the override ends.
            if leg.goal is Goal.TOUCH or not leg.override:
                self._may_touch = leg.thing if leg.goal is Goal.TOUCH else ""
            under_way = LegUnderWay(leg, episode.scenario.scene, episode.settings, robot.truth)
            try:
                self._drive_leg(under_way)
            except LostError as error:
                lost = f"{name}: {error}"
            if under_way.flaw and not failure:
                failure = f"{name}: {under_way.flaw}"
            gap = under_way.gap if gap is None else gap
            if pace is None and leg.pace:
                pace = under_way.pace
            if lost:
                failure = f"{failure}; {lost}" if failure else lost
                break
        seconds = round(robot.time - self._start, 2)
        episode.result = EpisodeResult(
            failure, seconds, gap, pace, not lost, self._fell, self._touched
        )

    def _drive_leg(self, leg: LegUnderWay) -> None:
        robot, time_limit = self._robot, self._episode.scenario.time_limit
        while True:
            speaks = len(self._episode.moments) % DRIVER_TICKS == 0
            step = self._tick(leg.driver(robot.truth) if speaks else [])
            # The body meets the floor only when a wheel or a caster has gone over its edge.
            is_down = robot.truth.has_fallen or "floor" in robot.truth.touching
            if is_down and not self._is_held:
                self._fell = True
                raise LostError("fell")
            if touched := robot.truth.touching - {self._may_touch, "floor"}:
                self._touched = min(touched)
                raise LostError(f"touched {self._touched}")
            if leg.is_won(robot.truth, step.decision, robot.scene):
                return
            if robot.time - self._start >= time_limit:
                raise LostError(f"not done in {time_limit:g} s")

    def _tick(self, from_driver: list[Input]) -> Step:
        for name, thing in self._episode.scenario.scene.things.items():
            if thing.speed and self._robot.time > self._start:
                self._stage.move(name, thing, self._robot.time - self._start)
        self._robot.scene = self._episode.scene_at(self._robot.time)
        inputs: list[Reading | Input] = [*self._faults.advance(), *from_driver]
        step = self._guard.step(self._robot.time, inputs)
        if not step.decision.silent:
            self._robot.command(step.decision.sent)
        self._episode.moments.append((self._robot.truth, step))
        for each in inputs:
            if isinstance(each, ImageReading) and not each.is_depth:
                self._episode.frames[self._robot.time] = each
        return step
