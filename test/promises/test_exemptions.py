"""Docking, a reset and a release each cover no more than their reason."""

import cmath
import math

import pytest
from support.bench import Bench, echo, wall_at
from support.flat_world import Lidar, OwnJudge, Post, Sonar, World, box, wall
from support.solids import Depth

from system1_agent.vocabulary import Docking, EmergencyStop, Release, Reset

SENSORS = {
    "lidar": lambda yaw: Lidar(),
    "sonar": lambda yaw: Sonar(x=0.12 * math.cos(yaw), yaw=yaw),
    "depth": lambda yaw: Depth(yaw=yaw, pitch=0.4, width=80, height=60),
    "own": lambda yaw: OwnJudge(near=0.3),
}


@pytest.mark.parametrize(
    ("kind", "way", "robot"),
    [
        ("lidar", 1, {}),
        ("lidar", -1, {"footprint": box(0.3, 0.24)}),
        ("lidar", 1j, {"drive": "omnidirectional"}),
        ("sonar", 1, {}),
        ("sonar", -1, {}),
        ("depth", 1, {}),
    ],
)
@pytest.mark.parametrize("size", [0.04, 0.2])
def test_docking_creeps_up_to_what_stands_ahead_and_pushes_nothing(kind, way, robot, size):
    thing, yaw = Post(way * (0.45 + size), size), cmath.phase(way)
    world = World({"eye": SENSORS[kind](yaw)}, [thing, Post(way * 1.3, 0.1)], robot=robot)
    world.drive(6, 0.2 * way.real, y=0.2 * way.imag, give=[Docking(True)])
    assert not world.touched and world.gap(thing) < 0.03 and world.decision.sent.is_zero


@pytest.mark.parametrize("error", [0.0, 0.015, 0.03])
def test_a_sensor_that_reads_too_far_costs_only_that_much_of_a_push(error):
    bench = Bench(moves=True)
    bench.run(12, Docking(True), x=0.2, front=lambda b: echo(max(0.3 - b.pose.x, 0) + error))
    assert 0.28 < bench.pose.x < 0.305 + error
    bench.run(2.5, Docking(True), x=-0.2, front=wall_at(0.45))
    assert bench.run(4, Docking(True), x=0.2).sent.is_zero and 0.28 < bench.pose.x < 0.3


def test_docking_keeps_the_margin_to_what_is_not_straight_ahead():
    aside = Post(0.45 + 0.17j, 0.03)
    world = World({"lidar": Lidar()}, [aside, wall(0.9)]).drive(6, 0.2, give=[Docking(True)])
    assert world.gap(aside) > 0.1


def held_by_what_it_no_longer_sees(kind, *things):
    eye = SENSORS[kind](0.0)
    if kind == "depth":
        eye.pitch, eye.x = 0.1, 0.1
    world = World({"eye": eye}, things, robot={"blind_speed": 0.3}).drive(4, 0.3)
    assert world.decision.sent.is_zero and "out of view" in world.decision.reason
    return world


@pytest.mark.parametrize(("kind", "height"), [("depth", 0.03), ("depth", 0.05), ("own", 1.0)])
def test_a_reset_forgets_nothing(kind, height):
    world = held_by_what_it_no_longer_sees(kind, Post(0.9, 0.03, height))
    world.drive(0, give=[EmergencyStop(True)]).drive(0, give=[EmergencyStop(False), Reset()])
    assert world.drive(0.2).drive(3, 0.3).decision.rule == "obstacle" and not world.touched


@pytest.mark.parametrize("kind", ["depth", "own"])
@pytest.mark.parametrize("other", [1.02 + 0.1j, 0.75 - 0.22j])
def test_a_release_frees_only_what_holds_the_robot(kind, other):
    first, second = Post(0.78 + 0.02j, 0.02, 0.05), Post(other, 0.02, 0.05)
    world = held_by_what_it_no_longer_sees(kind, first, second)
    world.posts.remove(first)
    start = world.position
    assert abs(world.drive(0, 0.3, give=[Release()]).drive(3, 0.3).position - start) > 0.1
    world.drive(2, 0.0, 0.5 * math.copysign(1, other.imag)).drive(2, 0.3)
    remembered = world.agent.arbiter.evidence.hazard_map.hazards
    assert min(abs(hazard.points - other).min() for hazard in remembered) < 0.06
    assert not world.touched


def test_a_release_frees_nothing_behind_a_thing_that_is_still_measured():
    low, tall = Post(0.9, 0.02, 0.05), Post(0.8, 0.03)
    eyes = {"eye": Depth(x=0.1, pitch=0.1, width=80, height=60), "lidar": Lidar(z=0.2)}
    world = World(eyes, [low]).drive(5, 0.3).drive(1.2, -0.1)
    tall.at = world.position + 0.27
    world.posts.append(tall)
    events = world.drive(0.5, 0.3).drive(0, 0.3, give=[Release()]).steps[-1].events
    assert "nothing" in events[0].detail
    world.posts.remove(tall)
    assert not world.drive(4, 0.3).touched and world.position.real < 0.7
