"""What sim.launch.py would start."""

import argparse
import math

import pytest
from support.track import CONFIG

from system1_agent.cli import sim
from system1_agent.sim.launching import ARGUMENTS, plan
from system1_agent.vocabulary import InputError


@pytest.fixture(autouse=True)
def _no_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)


def planned(**given):
    """The plan, and its command as `system1 sim` understands it."""
    defaults = {name: default for name, (default, _) in ARGUMENTS.items()}
    made = plan({**defaults, "config": str(CONFIG / "demo.yaml"), **given})
    sim.add_arguments(parser := argparse.ArgumentParser())
    return made, parser.parse_args([*made.command[1:], "--ros-args", "-r", "__ns:=/robot1"])


def test_by_default_the_user_drives_for_ever_on_loopback():
    made, options = planned()
    assert (options.join, options.speed, options.seconds) == (True, 0, math.inf)
    assert (made.mode, options.window) == ("auto", False)
    assert made.environment == {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
    }
    assert made.storage.endswith("/simulated")


@pytest.mark.parametrize(("given", "mode"), [("", "assist"), ("observe", "observe")])
def test_a_scenario_keeps_its_driver_and_its_mode(given, mode):
    made, options = planned(scenario="dead_end", mode=given)
    assert (made.mode, options.set) == (mode, [f"mode={mode}"])
    assert all(getattr(options, name) is None for name in sim.TRIP_OPTIONS)


def test_a_goal_brings_a_driver():
    _, options = planned(world="my hall.sdf", start="-2.25 3 1.57", goal="[-2.25, 13]")
    assert (str(options.world), options.speed) == ("my hall.sdf", None)
    assert (options.start, options.goal) == ([-2.25, 3, 1.57], [-2.25, 13])


@pytest.mark.parametrize(("window", "opens"), [("auto", True), ("False", False)])
def test_the_window_opens_where_there_is_a_display(monkeypatch, window, opens):
    monkeypatch.setenv("DISPLAY", ":0")
    assert planned(window=window)[1].window == opens


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"scenario": "box", "world": "a.sdf"}, "not both"),
        ({"scenario": "boxx"}, "no scenario boxx"),
        ({"window": "maybe"}, "window must be true or false"),
        ({"seed": "-1"}, "seed must be a whole number"),
    ],
)
def test_a_mistake_starts_nothing(given, cause):
    with pytest.raises(InputError, match=cause):
        planned(**given)
