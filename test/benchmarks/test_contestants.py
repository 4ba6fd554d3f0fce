import math
from dataclasses import replace

import pytest
from support.track import robot

from benchmarks._proving.contestants import Contestant, fitted, make_guard
from system1_agent.sim.track import load_scenario
from system1_agent.vocabulary import Command, RangeReading, Velocity

FLOOR = 0.16 / math.sin(0.43)


def zones_send(speed, **ranges):
    """Each of `ranges` holds that sensor's last three readings."""
    settings = fitted(Contestant.ZONES, robot("demo"))
    zones = make_guard(Contestant.ZONES, settings, load_scenario("box", settings, 0))
    for tick in range(3):
        clear = {name: [FLOOR if "cliff" in name else math.inf] * 3 for name in settings.sensors}
        readings = [
            RangeReading(name, 0.0, values[tick], 0.02, 4.0, 0.5)
            for name, values in {**clear, **ranges}.items()
            if values
        ]
        step = zones.step(0.06 * tick, [*readings, Command(Velocity(speed))])
    return step.decision.sent.x


@pytest.mark.parametrize(
    ("speed", "ranges", "sent"),
    [
        (0.4, {}, 0.4),
        (0.4, {"front": [0.4] * 3}, 0.2),
        (0.4, {"front": [0.2] * 3}, 0.0),
        (-0.4, {"front": [0.2] * 3}, -0.4),
        (-0.4, {"rear": [0.2] * 3}, 0.0),
        (0.4, {"front": [2, 2, 0.1]}, 0.4),
        (0.4, {"front": [0.01] * 3}, 0.4),
        (0.4, {"front": []}, 0.0),
        (0.4, {"left": [0.5] * 3}, 0.4),
        (0.4, {"cliff_left": [math.inf] * 3}, 0.0),
    ],
)
def test_the_zones_are_no_straw_man(speed, ranges, sent):
    assert zones_send(speed, **ranges) == sent


def test_no_camera_is_rendered_for_those_that_use_none():
    seeing = {each for each in Contestant if "camera" in fitted(each, robot("demo")).sensors}
    assert seeing == {"ours", "camera_alone", "without_system2", "second_pass", "nodes"}
    assert fitted(Contestant.CAMERA_ALONE, robot("rover")) is None
    assert fitted(Contestant.WITHOUT_CAMERA, robot("rover")) is None


@pytest.mark.parametrize(
    ("contestant", "scenario", "delays"),
    [("ours", "box", [2]), ("ours", "planner_down", [8]), ("without_system2", "box", [])],
)
def test_a_verdict_takes_simulated_time(contestant, scenario, delays):
    settings = robot("rover")
    settings = replace(settings, sensors={"front": settings.sensors["front"]})
    guard = make_guard(Contestant(contestant), settings, load_scenario(scenario, settings, 0))
    # Its sonar never speaks, which opens a case.
    steps = [guard.step(tick / 10, [Command(Velocity(0.2))]) for tick in range(200)]
    opened = next(case.opened for step in steps for case in step.cases)
    answered = [step.decision.time - opened for step in steps if step.verdicts]
    assert answered == pytest.approx(delays, abs=0.11)
