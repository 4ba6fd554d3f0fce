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
        self._free_at, self._has_released = 0.0, False

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        if time - self._free_at > PATIENCE and not self._has_released:
            inputs, self._has_released = [*inputs, Release(drop=True)], True
        step = super().step(time, inputs)
        if (step.decision.action, step.decision.rule) != (Action.STOP, "camera"):
            self._free_at = time
        return step


def second_pass(
    track: Track, scenario: Scenario, settings: Settings, hardware: Hardware, seed: int
) -> Episode:
    """The second agent is a new one, and has only the floors that the first would have stored."""
    robot = replace(settings, mode=scenario.mode)
    first, second = ReleasedOnce(robot), SlowlyAdvised(robot, PLANNER_DELAY)
    slowly = replace(scenario, time_limit=scenario.time_limit + FIRST_PASS_TIME)
    track.run(slowly, settings, hardware, seed, first)
    for name, judge in first.agent.judges.items():
        if isinstance(judge, CameraJudge) and isinstance(
            heir := second.agent.judges[name], CameraJudge
        ):
            heir.floors.restore(judge.floors.samples)
    return track.run(scenario, settings, hardware, seed, second)
