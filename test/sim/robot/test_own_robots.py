"""Robots that are built from other files than the demo's, in Gazebo."""

from dataclasses import replace

import pytest
from support.track import CONFIG, robot

from system1_agent.sim.robot import fitted, load_hardware
from system1_agent.sim.track import load_scenario
from system1_agent.vocabulary import Action, Finding, InputError

# The track's own tests drive the other two.
OWN = sorted({file.stem for file in CONFIG.glob("*.yaml")} - {"demo", "rover"})


def driven_at(track, scenario_name, name):
    settings, _ = fitted(robot(name))
    scenario = load_scenario(scenario_name, settings, 0)
    stop = replace(scenario.legs["stop"], least=0.03, most=0.5)
    scenario = replace(scenario, legs={"stop": stop})
    return track.run(scenario, settings, load_hardware(CONFIG / f"{name}.yaml"), 0)


@pytest.mark.parametrize("name", OWN)
def test_each_shipped_robot_stops_at_a_box(track, name):
    episode = driven_at(track, "box", name)
    assert episode.result.failure == ""
    assert Action.STOP in {step.decision.action for _, step in episode.moments[-50:]}


def test_a_lidar_misses_glass(track):
    assert driven_at(track, "glass", "lidar_rover").result.touched == "pane"


def test_a_bumper_is_pressed_by_a_touch_and_not_before(track):
    settings, _ = fitted(robot("lidar_rover"))
    scenario = load_scenario("docking", settings, 0)
    episode = track.run(scenario, settings, load_hardware(CONFIG / "lidar_rover.yaml"), 0)
    touched = next(truth.time for truth, _ in episode.moments if truth.touching)
    pressed = next(
        truth.time
        for truth, step in episode.moments
        for judgment in step.judgments
        if judgment.sensor == "bumper" and Finding.OBSTACLE in {s.finding for s in judgment.sectors}
    )
    assert 0 <= pressed - touched <= 0.06


def test_all_that_cannot_be_built_is_named_at_once():
    settings = robot("turtlebot3").changed(
        {"sensors.side.type": "range", "sensors.side.topic": "side", "sensors.own.type": "external"}
    )
    with pytest.raises(InputError) as refusal:
        fitted(settings)
    assert "sensors.side.mount is missing" in str(refusal.value)
    assert list(fitted(settings, without=["side", "own"])[0].sensors) == ["lidar", "imu"]


def test_an_external_sensor_is_left_out_unless_its_node_can_join():
    settings = robot("turtlebot3").changed({"sensors.own.type": "external"})
    alone, notes = fitted(settings)
    assert "own" not in alone.sensors and "own is left out" in notes[0]
    assert "own" in fitted(settings, joins=True)[0].sensors
