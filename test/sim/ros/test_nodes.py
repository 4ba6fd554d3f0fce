"""The track's scenarios through the real nodes, and without them."""

from dataclasses import replace

import pytest
from support.track import CONFIG, robot, run_episode

from system1_agent.sim.ros import Bridge, real_nodes
from system1_agent.sim.track import load_scenario
from system1_agent.vocabulary import Action


@pytest.mark.parametrize(
    ("name", "sensors"),
    [
        ("box", {"front", "left", "right", "camera"}),
        ("glass", {"front", "left", "right"}),
        ("low_object", {"camera"}),
        ("drop_ahead", {"cliff_left", "cliff_right", "camera"}),
    ],
)
def test_it_stops_for_each_hazard(track, name, sensors):
    scenario = load_scenario(name, robot("demo"), 0)
    # Messages between processes take a time that no seed repeats, so the limits are looser.
    stop = replace(scenario.legs["stop"], least=0.05, most=0.5)
    with real_nodes(CONFIG / "demo.yaml", {"mode": "guard", "planner.backend": "none"}) as nodes:
        episode = run_episode(track, "demo", replace(scenario, legs={"stop": stop}), guard=nodes)
    assert episode.result.failure == ""
    at_rest = [step.decision for _, step in episode.moments[-50:]]
    assert {each.sensor for each in at_rest if each.action is Action.STOP} & sensors


@pytest.mark.parametrize(("name", "failure"), [("box", "touched box"), ("drop_ahead", "fell")])
def test_without_the_arbiter_it_crashes(track, name, failure):
    with Bridge(robot("demo").changed({"topics.cmd_vel_in": "cmd_vel"})) as unguarded:
        episode = run_episode(track, "demo", name, guard=unguarded)
    assert episode.result.failure == f"stop: {failure}"
