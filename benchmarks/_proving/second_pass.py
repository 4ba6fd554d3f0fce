"""An episode that the robot has driven once before, with an operator who could release it once."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from system1_agent.perception.camera.judge import CameraJudge
from system1_agent.settings import Settings
from system1_agent.sim.robot import Hardware
from system1_agent.sim.track import Episode, Scenario, Track
from system1_agent.vocabulary import Action, Input, Reading, Release, Step

from .contestants import PLANNER_DELAY, SlowlyAdvised

PATIENCE = 2.0  # s for which the camera holds the robot before the operator releases it
FIRST_PASS_TIME = 40.0  # s more than the scenario allows, since released ground is crossed slowly


class ReleasedOnce(SlowlyAdvised):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, PLANNER_DELAY)
        self.settings, self._free_at, self.has_released = settings, 0.0, False

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        if time - self._free_at > PATIENCE and not self.has_released:
            inputs, self.has_released = [*inputs, Release(drop=True)], True
        step = super().step(time, inputs)
        if (step.decision.action, step.decision.rule) != (Action.STOP, "camera"):
            self._free_at = time
        return step


def first_pass(
    track: Track, scenario: Scenario, settings: Settings, hardware: Hardware, seed: int
) -> ReleasedOnce:
    first = ReleasedOnce(replace(settings, mode=scenario.mode))
    slowly = replace(scenario, time_limit=scenario.time_limit + FIRST_PASS_TIME)
    track.run(slowly, settings, hardware, seed, first)
    return first


def heir_of(first: ReleasedOnce) -> SlowlyAdvised:
    """A new agent, which has only the floors that the first would have stored."""
    second = SlowlyAdvised(first.settings, PLANNER_DELAY)
    for name, judge in first.agent.judges.items():
        if isinstance(judge, CameraJudge) and isinstance(
            heir := second.agent.judges[name], CameraJudge
        ):
            heir.floors.restore(judge.floors.samples)
    return second


def second_pass(
    track: Track, scenario: Scenario, settings: Settings, hardware: Hardware, seed: int
) -> Episode:
    first = first_pass(track, scenario, settings, hardware, seed)
    return track.run(scenario, settings, hardware, seed, heir_of(first))
