"""The robot file claims 1 m/s², and the robot may do worse."""

import math

import numpy as np
import pytest
from pytest import approx
from support.flat_world import Lidar, World, wall

from system1_agent.arbitration.safety.braking_check import BrakingCheck
from system1_agent.recording.bags.bag import Bag
from system1_agent.recording.trace.checkpoint import restore_state, save_state
from system1_agent.settings.robot import RobotSettings
from system1_agent.vocabulary import Change, seconds

ROBOT = RobotSettings(radius=0.2)


def after(*brakings, top=0.5, told=0.0, period=0.05, late=0.1, noise=0.0, lost=(0, 0)):
    """What is measured after a stop at each of these. The command drops at time zero."""
    check, random = BrakingCheck(), np.random.default_rng(0)
    for number, braking in enumerate(brakings):
        for time in np.arange(-0.5, 2 + top / braking, period).tolist():
            speed = max(top - braking * max(time - late, 0), told) + random.normal(0, noise)
            if not lost[0] < time < lost[1]:
                check.take(100 * number + time, abs(speed), top if time < 0 else told, ROBOT)
    return check.measured


@pytest.mark.parametrize("how", [{}, {"late": 0.4}, {"period": 0.2}, {"noise": 0.02}, {"top": 0.2}])
def test_half_the_braking_is_found_and_the_whole_is_left_alone(how):
    assert after(0.5, **how) == approx(0.45, rel=0.15)
    assert after(*[1.0] * 30, **how) == math.inf


@pytest.mark.parametrize(
    "how", [{"top": 0.14}, {"told": 0.1}, {"lost": (1.1, 1.4)}, {"late": 0.6}], ids=str
)
def test_only_a_whole_and_sudden_stop_from_some_speed_counts(how):
    assert after(0.3, **how) == math.inf


@pytest.mark.parametrize(
    ("brakings", "measured"),
    [
        ((0.76,), math.inf),
        ((0.68,), 0.612),
        ((0.05,), 0.2),
        ((0.5, 0.3), 0.27),
        ((0.5, 0.52, 0.52, 0.52), 0.45),
        ((0.5, 1, 1), 0.45),
        ((0.5, 1, 1, 1), math.inf),
        ((0.5, 1, 1, 0.5, 1), 0.45),
        ((0.5, 1, 1, 0.3, 1), 0.27),
        ((0.3, 1, 0.6, 1), 0.54),
        ((0.3, 1, 0.6, 1, 1, 1, 1), math.inf),
    ],
)
def test_one_bad_stop_lowers_it_and_three_better_ones_raise_it(brakings, measured):
    assert after(*brakings) == approx(measured, rel=0.02)


@pytest.mark.parametrize(
    ("drive", "commands", "measured"),
    [
        ("drives/neato/collision.bag", "cmd_vel", math.inf),  # its speeds come at 7 Hz, and jitter
        ("drives/turtlebot3_collision/bag", "cmd_vel", math.inf),
        ("bags/turtlebot3_lab", "cmd_vel", math.inf),
        ("drives/pioneer_sonars/bag", "teleop", 0.28),  # it takes 1.6 s to stop from 0.5 m/s
    ],
)
def test_of_real_robots_only_the_one_that_brakes_gently_is_found(data, drive, commands, measured):
    check, told = BrakingCheck(), 0.0
    with Bag(data / drive) as bag:
        for _, topic, message in bag.messages(["/odom", f"/{commands}"]):
            if topic == "/odom":
                speed = abs(message.twist.twist.linear.x)
                check.take(seconds(message.header.stamp), speed, told, ROBOT)
            else:
                told = abs(message.linear.x)
    assert check.measured == approx(measured, rel=0.1)


def test_one_stop_from_a_high_speed_counts_once():
    assert after(0.5, 1, 1, top=2.0) == approx(0.45, rel=0.02)


def timed(driving, *stops, period=0.1, claim=1.0):
    """From the speeds that are read while it is driven, and then while it is told to stop."""
    check, robot = BrakingCheck(), RobotSettings(braking=claim)
    for number, stop in enumerate(stops):
        for count, speed in enumerate([*driving, *stop]):
            told = driving[-1] if count < len(driving) else 0.0
            check.take(100 * number + count * period, speed, told, robot)
    return check.measured


def falling(start, step):
    return np.arange(start, 0, -step).tolist()


def test_a_stop_is_timed_from_85_to_25_percent_of_the_speed_whatever_its_shape():
    # It passes 0.425 m/s after 0.05 s, and 0.125 m/s after 0.85 s.
    assert timed([0.5], falling(0.35, 0.03)) == approx(0.9 * 0.3 / 0.8)


def test_a_stop_is_timed_if_the_robot_set_off_half_a_second_ago():
    assert timed([0.0, *[0.5] * 5], falling(0.5, 0.05)) == approx(0.45)


@pytest.mark.parametrize(
    ("driving", "stop"),
    [
        ([0.12, 0.2], falling(0.2, 0.005)),  # it never drove at 0.15 m/s
        ([0.5], [0.65, *[0.5] * 7, *falling(0.45, 0.05)]),
        ([0.5], [*falling(0.5, 0.05), 0.05, 0.05, 0.05, 0.13, 0.05]),
    ],
)
def test_one_wild_reading_makes_no_bad_stop(driving, stop):
    assert timed(driving, stop, period=0.05) == math.inf


@pytest.mark.parametrize(
    ("scale", "third", "is_blamed"),
    [(1, 0.71, False), (1, 0.72, True), (0.5, 0.73, False), (0.5, 0.75, True)],
)
def test_sparse_readings_excuse_a_slow_stop_unless_it_was_5_mm_too_long(scale, third, is_blamed):
    """From 1.2 to 0.28 m/s at 2 m/s² it may roll 0.46 m. With 0.71 m/s it rolls 0.464 m."""
    stop = [scale * speed for speed in (1.04, 0.95, third, 0.28)]
    assert (timed([scale * 1.2], stop, period=0.2, claim=2 * scale) < math.inf) == is_blamed


@pytest.mark.parametrize(
    ("brakings", "measured"),
    [([0.2], 0.4), ([0.5, 1.5, 1.5, 1.5], 1.35), ([0.5, 1.8, 1.8, 1.8], math.inf)],
)
def test_it_stays_above_a_fifth_of_the_claim_and_returns_to_it_once_near(brakings, measured):
    stops = (falling(1.0, braking / 10) for braking in brakings)
    assert timed([1.0], *stops, claim=2.0) == approx(measured)


def loaded(braking, speed, **more):
    world = World({"lidar": Lidar()}, robot={"braking": 2 * braking, "max_speed": speed}, **more)
    world.settings = world.settings.changed({"robot.braking": braking})  # those of its motors
    return world


def at_a_wall(world, speed):
    world.posts = [wall(world.position.real + 3)]
    return world.drive(4 + 3 / speed, speed)


def said(world):
    return [e.detail for step in world.steps for e in step.events if e.name == "braking_changed"]


@pytest.mark.parametrize("odometry", ["right", "no twist"])
@pytest.mark.parametrize(("braking", "speed"), [(0.25, 0.5), (0.6, 1.0)])
def test_twice_the_true_braking_touches_nothing_after_the_first_stop(braking, speed, odometry):
    assert at_a_wall(loaded(braking, speed, odometry=odometry), speed).touched
    world = loaded(braking, speed, odometry=odometry).drive(1.5, speed).drive(2)
    assert at_a_wall(world, speed).least_gap > 0.08
    assert world.decision.rule == "obstacle"
    assert ["fell short" in each for each in said(world)] == [True]


def test_its_own_stop_before_a_wall_teaches_it_too():
    world = at_a_wall(loaded(0.5, 0.45), 0.45)
    assert 0 < world.least_gap < 0.08
    world.least_gap = math.inf
    assert at_a_wall(world, 0.45).least_gap > 0.1


def test_it_says_when_the_braking_is_good_again():
    world = loaded(0.5, 0.5).drive(1.5, 0.5).drive(1.5)
    world.settings = world.agent.arbiter.settings
    for _ in range(3):
        world.drive(1, 0.5).drive(1)
    assert "as well as its file says" in said(world)[-1]
    assert world.agent.arbiter.evidence.envelope.robot.braking == 1


def test_it_outlasts_a_checkpoint_and_other_settings_but_not_a_new_braking():
    arbiter = loaded(0.5, 0.5).drive(1.5, 0.5).drive(1.5).agent.arbiter
    arbiter = restore_state(save_state(arbiter), arbiter.settings)
    assert arbiter.evidence.envelope.robot.braking == approx(0.45, rel=0.05)
    for name, braking in (("robot.margin", 0.45), ("robot.braking", 0.7)):
        arbiter.step(arbiter.decision.time, [Change({name: 0.7})])
        assert arbiter.evidence.envelope.robot.braking == approx(braking, rel=0.05)
