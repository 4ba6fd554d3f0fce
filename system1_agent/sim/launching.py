"""What sim.launch.py starts for its arguments. It stands here to be tested without `launch`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..settings import load_settings
from ..vocabulary import InputError
from .gazebo.window import lacking_for_window
from .robot import fitted
from .track import load_scenario
from .tryout import simulated_storage

DEMO_ROOM = Path(__file__).parent / "track/demo_course.yaml"
# Each with its default and its meaning.
ARGUMENTS: dict[str, tuple[str | None, str]] = {
    "config": (None, "the robot file"),
    "scenario": ("", "a built-in scenario, or a scenario file"),
    "world": ("", "an SDF world, in place of a scenario"),
    "namespace": ("", "for the robot and all nodes"),
    "mode": ("", "overrides the file's and the scenario's"),
    "window": ("auto", "Gazebo's own: true, false, or auto for wherever there is a display"),
    "start": ("", "x, y and yaw, such as '1 0 1.57'"),
    "goal": ("", "x and y, which a driver heads straight for"),
    "speed": ("", "m/s of that driver; 0 leaves cmd_vel_in to you"),
    "seconds": ("", "after which it ends"),
    "seed": ("0", "for the layout and the hardware's flaws"),
    "record": ("", "a new folder, for an MCAP bag"),
    "loopback": ("true", "false lets other machines join, and so perhaps a real robot"),
}
_TRIP = ("start", "goal", "speed", "seconds")
_LOOPBACK = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
}


class LaunchPlan(NamedTuple):
    command: list[str]  # the arguments of `system1`
    mode: str  # of the agent
    storage: str
    environment: dict[str, str]


def plan(given: Mapping[str, str]) -> LaunchPlan:
    """Raises InputError for a mistake in the files, before anything is started."""
    if given["scenario"] and given["world"]:
        raise InputError("give scenario or world, not both")
    if not given["seed"].isdecimal():
        raise InputError(f"seed must be a whole number, not {given['seed']!r}")
    settings, _ = fitted(load_settings(given["config"]), joins=True)
    trip = {name: given[name] for name in _TRIP if given[name]}
    mode = settings.mode
    if given["scenario"] and not trip:
        mode = load_scenario(given["scenario"], settings, int(given["seed"])).mode
    elif not given["goal"]:
        trip = {"speed": "0", "seconds": "inf", **trip}
    agents_mode = given["mode"] or str(mode)
    room = f"--scenario={given['scenario'] or DEMO_ROOM}"
    command = ["sim", "--join", f"--world={given['world']}" if given["world"] else room]
    command += [f"--{name}={given[name]}" for name in ("config", "seed", "record") if given[name]]
    command += [f"--set=mode={agents_mode}"]
    for name, numbers in trip.items():
        command += [f"--{name}", *numbers.replace(",", " ").strip("[]").split()]
    is_automatic = given["window"].lower() == "auto"
    if not lacking_for_window() if is_automatic else _truth("window", given):
        command.append("--window")
    is_confined = _truth("loopback", given)
    environment = dict(_LOOPBACK) if is_confined else {}
    return LaunchPlan(command, agents_mode, simulated_storage(settings), environment)


def _truth(name: str, given: Mapping[str, str]) -> bool:
    if (word := given[name].lower()) not in ("true", "false", "1", "0"):
        raise InputError(f"{name} must be true or false, not {given[name]!r}")
    return word in ("true", "1")
