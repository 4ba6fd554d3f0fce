"""Drives the agent under a driver that plans on a costmap, as Nav2 does, to see whether the two
deadlock. The exit status is 1 if the agent fails an episode.

example: ./run bench detours --seeds 5
"""

import argparse
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from system1_agent.agent import Agent
from system1_agent.arbitration.costmap import CostmapMarks
from system1_agent.arbitration.world.geometry import NO_POINTS, FixedPose
from system1_agent.settings import Settings, load_settings
from system1_agent.sim.isolation import private_graph
from system1_agent.sim.robot import load_hardware
from system1_agent.sim.track import Guard, Track, load_scenario
from system1_agent.vocabulary import (
    Command,
    Input,
    InputError,
    Odometry,
    Reading,
    ScanReading,
    Step,
)

from ._proving.costmap_driver import CostmapDriver
from ._proving.rivals import NoGuard
from ._proving.trials import FIRST_SCORED_SEED, seed_range
from ._tables import ROOT, markdown

ROBOT = ROOT / "benchmarks/robots/burger_with_sonars.yaml"
SCENARIOS = sorted((ROOT / "benchmarks/_proving/detours").glob("*.yaml"))
GOAL = 3.0 + 0j  # beyond the line that each scenario asks to be crossed


class Navigated:
    """Puts the driver's commands in place of the scenario's. Its costmap holds the newest scan,
    and the marks of a guard that has any."""

    def __init__(self, guard: Guard, settings: Settings) -> None:
        self._guard, self._mount = guard, settings.sensors["lidar"].mount
        self._driver, self._marks = CostmapDriver(GOAL, settings.robot.radius), CostmapMarks()
        self._pose, self._scanned = FixedPose(), NO_POINTS

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        return self._guard.step(time, [self._heard(time, each) for each in inputs])

    def _heard(self, time: float, item: Reading | Input) -> Reading | Input:
        if isinstance(item, Odometry):
            self._pose = FixedPose(complex(item.pose.x, item.pose.y), item.pose.yaw)
        elif isinstance(item, ScanReading) and self._mount:
            ranges = np.array(item.ranges)
            (met,) = np.nonzero((ranges >= item.range_min) & (ranges <= item.range_max))
            points = ranges[met] * np.exp(1j * (item.angle_min + item.angle_increment * met))
            self._scanned = self._pose.to_fixed(points + self._mount.x)
        elif isinstance(item, Command):
            obstacles = self._scanned
            if isinstance(self._guard, Agent):
                marks = self._marks.update(self._guard.arbiter.evidence)
                obstacles = np.append(obstacles, self._pose.to_fixed(marks))
            return replace(item, velocity=self._driver.command(time, self._pose, obstacles))
        return item


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="./run bench detours",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--seeds", type=int, default=5, help="how many of each (default 5)")
    try:
        seeds = seed_range(FIRST_SCORED_SEED, parser.parse_args(arguments).seeds)
    except InputError as error:
        parser.error(str(error))
    settings, hardware, rows, has_failed = load_settings(ROBOT), load_hardware(ROBOT), [], False
    with private_graph(), Track() as track:
        for file in SCENARIOS:
            for title, make in (("ours", Agent), ("no guard", NoGuard)):
                results = []
                for seed in seeds:
                    scenario = load_scenario(str(file), settings, seed)
                    guard = Navigated(make(settings), settings)
                    results.append(track.run(scenario, settings, hardware, seed, guard).result)
                times = [each.seconds for each in results if each.finished]
                touched = sum(bool(each.touched) for each in results)
                counts = f"{len(times)} of {len(seeds)}", str(touched)
                rows.append([file.stem, title, *counts, f"{median(times):.0f}" if times else ""])
                has_failed |= make is Agent and len(times) < len(seeds)
    print(markdown(["Scenario", "Guard", "Got through", "Contacts", "Median seconds"], rows))
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
