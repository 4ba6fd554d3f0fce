"""What an IMU and a Create 3 feel, in closed loop."""

import math
from dataclasses import dataclass

import pytest
from support.flat_world import Create3, Lidar, Sensor, World

from system1_agent.vocabulary import Finding, ImuReading

CLIFF, STALL, WHEEL_DROP = 2, 3, 4
SIDES = ("front_left", "front_right", "side_left", "side_right")
CLIFFS = [(CLIFF, f"cliff_{side}") for side in SIDES]


@dataclass(kw_only=True)
class WildImu(Sensor):
    """Every 2 s, `length` samples are off by `wild`, in m/s² and then in rad/s."""

    wild: tuple = ()
    length: int = 1
    rate: int = 100
    count: int = 0

    def settings(self, name):
        return {"type": "imu", "topic": name}

    def samples(self, world):
        while (time := 1000 + self.count / self.rate) < world.time:
            self.count += 1
            values = [world.random.gauss(0, noise) for noise in (0.1,) * 3 + (0.005,) * 3]
            values[2] += 9.81
            if self.count > self.rate and self.count % (2 * self.rate) < self.length:
                values = [value + off for value, off in zip(values, self.wild, strict=True)]
            yield ImuReading("imu", time, tuple(values[:3]), tuple(values[3:]))


def driven(imu, **options):
    world = World({"lidar": Lidar(), "imu": imu}, **options)
    del world.sensors["imu"]  # it is quicker than the world's ticks
    for _ in range(400):
        world.drive(0, 0.3, give=list(imu.samples(world)))
    return world


@pytest.mark.parametrize("rate", [100, 200, 25])
@pytest.mark.parametrize(
    "wild",
    [
        (30, 0, 0, 0, 0, 0),
        (0, -8, 0, 0, 0, 0),
        (-157, 0, 0, 0, 0, 0),
        (0, 0, 60, 0, 0, 0),
        (0, 0, 0, 0, 0, 900),
        (-40, 70, 20, 30, -5, 9),
        (math.nan,) * 6,
    ],
)
def test_a_wild_sample_every_two_seconds_costs_nothing(wild, rate):
    world = driven(WildImu(wild=wild, rate=rate))
    assert {step.decision.sent.x for step in world.steps[40:]} == {0.3}


@pytest.mark.parametrize("odometry", ["right", "absent"])
def test_wild_samples_that_look_like_a_dead_stop_count_once_and_never_latch(odometry):
    world = driven(WildImu(wild=(-30, 0, 0, 0, 0, 0)), odometry=odometry)
    assert sum(step.decision.rule == "impact" for step in world.steps) in range(1, 45)
    assert not world.decision.latches


def test_an_imu_that_is_no_noisier_at_speed_than_at_a_creep_feels_no_stall():
    imu = WildImu(length=0)
    world = World({"lidar": Lidar(), "imu": imu})
    del world.sensors["imu"]
    for speed in [0.1] * 200 + [0.5] * 200:
        world.drive(0, speed, give=list(imu.samples(world)))
    assert "stall" not in {each.label for step in world.steps for each in step.judgments}


def test_blows_of_two_samples_still_latch():
    assert driven(WildImu(wild=(30, 0, 0, 0, 0, 0), length=2)).decision.latches


def wheels(left, right):
    return [(left, "left_wheel"), (right, "right_wheel")]


def said(base, *stages):
    """The base's last judgment in each stage."""
    world, judgments = World({"lidar": Lidar(), "base": base}).drive(0.5), []
    for seconds, base.hazards in stages:
        steps = world.drive(seconds).steps
        judgments.append([j for step in steps for j in step.judgments if j.sensor == "base"][-1])
    return [(j.label, sum(s.finding is Finding.DROP for s in j.sectors)) for j in judgments], world


@pytest.mark.parametrize("kinds", [(STALL, STALL), (WHEEL_DROP, WHEEL_DROP), (STALL, WHEEL_DROP)])
@pytest.mark.parametrize("speed", [0.1, -0.1])
def test_a_create_3_in_the_air_is_lifted_and_finds_no_drops(kinds, speed):
    hanging = wheels(*kinds)
    stages = [(2, CLIFFS + hanging), (2, CLIFFS[1:] + hanging), (0.5, CLIFFS), (0.3, ())]
    labels, world = said(Create3(), *stages)
    assert labels == [("lifted", 0)] * 3 + [("free", 0)]
    assert world.drive(1, speed).decision.sent.x == speed


def test_a_create_3_that_is_put_down_at_an_edge_finds_it():
    labels, world = said(Create3(), (1, CLIFFS + wheels(STALL, STALL)), (1.3, CLIFFS[:2]))
    assert labels == [("lifted", 0), ("drop", 2)]
    assert world.drive(1, 0.1).decision.rule == "drop"


@pytest.mark.parametrize(
    ("hazards", "meaning"),
    [
        (CLIFFS, ("drop", 4)),
        (wheels(STALL, STALL), ("stall", 0)),
        (CLIFFS[:2] + wheels(STALL, STALL), ("drop", 2)),
        ([CLIFFS[0], (WHEEL_DROP, "left_wheel")], ("lifted", 1)),
    ],
)
def test_a_create_3_on_the_floor_keeps_its_drops(hazards, meaning):
    assert said(Create3(), (0.5, hazards))[0] == [meaning]
