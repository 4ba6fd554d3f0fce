"""The demo robot in real time and without end, for a newcomer to command from the live page."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from pathlib import Path

from system1_agent.settings import load_settings
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.robot import SimulatedRobot, load_hardware
from system1_agent.sim.ros import real_nodes
from system1_agent.sim.scene import WORLD, Stage
from system1_agent.sim.track import Scenario
from system1_agent.sim.track.narrator import Narrator
from system1_agent.sim.world import Trip, drive

# The simulator has no map, and the demo keeps nothing, so places can lie in the odometry's frame.
LIVE = {"ui.enabled": True, "ui.port": 0, "places.frame": "odom"}
TRY = 'Open it, and try "stop", "this is the hall", "forward 1 m, then come back" or "help".'


def run_live(
    config: Path,
    course: Scenario,
    planner: Mapping[str, object],
    seed: int,
    say: Callable[[str], None],
) -> int:
    def announce(log: str) -> None:
        shown = [
            line for line in log.splitlines() if "█" in line or line.startswith("The live page")
        ]
        say("\n".join([*shown, TRY, "Ctrl-C ends the demo."]))

    with Gazebo(WORLD) as gazebo, real_nodes(config, {**planner, **LIVE}, announce) as nodes:
        Stage(gazebo).show(course.scene)
        robot = SimulatedRobot(
            gazebo, load_settings(config), load_hardware(config), course.start, seed
        )
        arrival = drive(robot, Narrator(nodes, say), Trip(speed=0, turn_rate=0, seconds=math.inf))
    say(f"The robot {arrival.failure}.")
    return 1
