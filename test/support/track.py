"""The test track's robots, and running one episode with one of them."""

from pathlib import Path

from system1_agent.settings import load_settings
from system1_agent.sim.robot import load_hardware
from system1_agent.sim.track import load_scenario

CONFIG = Path(__file__).resolve().parents[2] / "config"


def robot(name):
    return load_settings(CONFIG / f"{name}.yaml")


def run_episode(track, robot_name, scenario, seed=0, guard=None):
    """`scenario` is a name, or a Scenario."""
    settings = robot(robot_name)
    if isinstance(scenario, str):
        scenario = load_scenario(scenario, settings, seed)
    return track.run(scenario, settings, load_hardware(CONFIG / f"{robot_name}.yaml"), seed, guard)
