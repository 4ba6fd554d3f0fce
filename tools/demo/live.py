"""The demo robot in real time and without end, for a newcomer to command from the live page."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from system1_agent.settings import load_settings
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.robot import SimulatedRobot, load_hardware
from system1_agent.sim.ros import real_nodes
from system1_agent.sim.scene import WORLD, Stage
from system1_agent.sim.track import Scenario
from system1_agent.sim.track.narrator import Narrator
from system1_agent.sim.tryout import Watched
from system1_agent.sim.world import Trip, drive
from system1_agent.ui.address import AddressFile

# The simulator has no map, and the demo keeps nothing, so places can lie in the odometry's frame.
LIVE = {"ui.enabled": True, "ui.port": 0, "places.frame": "odom"}
RUN = Path(__file__).resolve().parents[2] / "run"
TRY = 'Open it, and try "stop", "this is the hall", "forward 1 m, then come back" or "help".'


def run_live(
    config: Path,
    course: Scenario,
    planner: Mapping[str, object],
    seed: int,
    say: Callable[[str], None],
) -> int:
    def announce() -> None:
        address = AddressFile(load_settings(config), "").read()
        assert address
        agent = f"env ROS_DOMAIN_ID={os.environ['ROS_DOMAIN_ID']} {RUN} system1 mcp {config}"
        lines = address.announcement(), TRY, f"An MCP client can drive it through: {agent}"
        say("\n".join([*lines, "Ctrl-C ends the demo."]))

    with Watched(in_real_time=False) as watched, Gazebo(WORLD) as gazebo:
        nodes = watched.enter_context(real_nodes(config, {**planner, **LIVE}))
        watched.guard = Narrator(nodes, say)
        announce()
        Stage(gazebo).show(course.scene)
        robot = SimulatedRobot(
            gazebo, load_settings(config), load_hardware(config), course.start, seed
        )
        arrival = drive(robot, watched, Trip(speed=0, turn_rate=0, seconds=math.inf))
    say(f"The robot {arrival.failure}.")
    return 1
