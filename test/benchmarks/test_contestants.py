import math
from dataclasses import replace

import numpy as np
import pytest
from support.track import robot

from benchmarks._proving.approach import Approach
from benchmarks._proving.contestants import Contestant, fitted, make_guard
from system1_agent.settings import Settings
from system1_agent.sim.track import load_scenario
from system1_agent.vocabulary import Command, Odometry, Pose, RangeReading, ScanReading, Velocity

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


@pytest.mark.parametrize(
    ("post", "radius", "turn", "driven", "twelfths"),
    [
        (0.42, 0.1, 0.0, 0.0, 8),
        (0.42, 0.1, 0.0, 0.044, 6),
        (0.35 + 0.2j, 0.1, 1.0, 0.0, 8),
        (0.3 - 0.12j, 0.1, 1.0, 0.0, 12),
        (0.3 - 0.05j, 0.1, 1.0, 0.0, 3),
        (0.3, 0.01, 0.0, 0.0, 12),
    ],
)
def test_time_to_collision_sends_what_nav2s_monitor_sent(post, radius, turn, driven, twelfths):
    """Nav2 1.3.13 gave these shares of the command, with a circle of 0.125 m."""
    lidar = {"type": "scan", "topic": "scan", "mount": {"z": 0.18}}
    body = {"radius": 0.105, "side_margin": 0.02}
    rival = Approach(Settings.from_dict({"robot": body, "sensors": {"lidar": lidar}}))
    local = post * np.exp(-1j * np.radians(np.arange(360)))
    inside = radius**2 - local.imag**2
    ranges = np.where(inside > 0, local.real - np.sqrt(np.abs(inside)), np.inf)
    scan = ScanReading("lidar", 1.0, ranges, 0.0, math.radians(1), 0.12, 3.5)
    rival.step(1.0, [Odometry(1.0, Pose(), Velocity()), scan])
    later = [Odometry(1.2, Pose(driven), Velocity()), Command(Velocity(0.22, turn=turn))]
    assert rival.step(1.2, later).decision.sent.x == pytest.approx(0.22 * twelfths / 12)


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
