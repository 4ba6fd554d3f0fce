"""Robots as their makers ship them go from nothing to guarded, given only the body's size.

All do so in one process, and two through real nodes as well. KITS=all takes all seven through real
nodes, and calibrates each while it is driven live. That takes about ten minutes.
"""

import os
from functools import partial

import pytest
from support import kits
from support.homes import CoreHome, NodeHome
from support.solids import Box

from system1_agent.settings import load_settings
from system1_agent.setup.calibration.rewriting import rewrite
from system1_agent.vocabulary import Velocity

ALL = os.environ.get("KITS") == "all"
LIVE = [kit for kit in kits.KITS if ALL or kit in (kits.turtlebot4, kits.f1tenth)]
NODES = partial(NodeHome, is_driven_live=ALL)
CASES = [pytest.param(kit, CoreHome, id=f"{kit.__name__}-core") for kit in kits.KITS]
CASES += [pytest.param(kit, NODES, id=f"{kit.__name__}-nodes") for kit in LIVE]
ROOM_TO_STOP = 0.75  # m from the body to a box


@pytest.mark.parametrize(("kit", "place"), CASES)
def test_from_nothing_to_guarded(kit, place, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    with place(kit(), tmp_path) as home:
        set_up(home)
        home.guard()
        kit, (nose, tail, side) = home.kit, home.kit.body
        ways = {1: nose, -1: tail} | ({1j: side, -1j: side} if kit.is_mecanum else {})
        for way, rim in ways.items():
            (stops_before_a_box if way in kit.sees else goes)(home, way, rim)
        for turn in (1, -1):
            turns(home, turn)


def set_up(home):
    kit = home.kit
    home.init()
    rewrite(home.config, {f"robot.{name}": value for name, value in kit.size.items()})
    home.calibrate()
    robot = load_settings(home.config).robot
    if len(kit.drivers) > 1:  # a lone colour camera shows no distances
        assert 0.6 * kit.braking < robot.braking < 1.05 * kit.braking
    if kit.mux:
        assert [p["subject"] for p in home.doctor() if p["unfit"]] == ["cmd_vel"]
        home.move_mux()
    problems = home.doctor()
    assert not [each for each in problems if each["unfit"]]
    # Only its owner can know that there are no stairs behind it.
    assert any("no_drops" in each["remedy"] for each in problems) == kit.fears_drops
    if kit.fears_drops:
        rewrite(home.config, {"robot.no_drops": True})


def along(home, way):
    return (home.robot.at / way).real


def steer(home, way):
    home.steer(Velocity(way.real, way.imag).scaled(home.kit.speed))


def stops_before_a_box(home, way, rim):
    robot, face = home.robot, along(home, way) + rim + ROOM_TO_STOP
    corners = [robot.at + way * (rim + ROOM_TO_STOP + each) for each in (-0.2j, 0.3 + 0.2j)]
    xs, ys = (sorted(getattr(each, part) for each in corners) for part in ("real", "imag"))
    robot.boxes.append(Box(xs, ys, (0, 0.5)))
    steer(home, way)

    def gap():
        return face - rim - along(home, way)

    def has_stopped():
        return gap() < 0 or (gap() < 0.3 and not robot.speed and home.decision.action == "stop")

    home.wait(has_stopped, f"a stop toward {way}")
    assert gap() > 0.05


def goes(home, way, _):
    start = along(home, way)
    steer(home, way)
    home.wait(lambda: along(home, way) > start + 0.15, f"driving toward {way}")


def turns(home, turn):
    robot, yaw = home.robot, home.robot.yaw
    home.steer(Velocity(-0.3 * bool(home.kit.wheelbase), 0.0, turn * 0.5))  # a box is ahead
    home.wait(lambda: (robot.yaw - yaw) * turn > 0.1, f"a turn by {turn}")
