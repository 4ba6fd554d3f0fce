"""From 0.5 m/s the default robot stops within 0.2 m."""

import math
from dataclasses import replace

import pytest
from support.bench import echo, view
from support.situations import put, saying, sectors, situation

from system1_agent.arbitration.safety.near_misses import NearMisses
from system1_agent.vocabulary import Finding, Override, Velocity

OBSTACLE = Finding.OBSTACLE


def braking(says, before=(0.5,), moving=None, allowed=0.0, inputs=(), **more):
    """Returns what tells the account some seconds after the robot has braked."""
    bench, misses = saying("front", "camera", front=says, **more), NearMisses()
    s = situation(bench, (0, 0, 1.0), moving or before)  # it has swerved
    bench.give(*inputs)
    assert not misses.watch(s, Velocity(*before))
    assert not misses.watch(s, Velocity(allowed))

    def account(later=0.26, says=None):
        if says:
            bench.give(bench.judgment("front", **says))
        return misses.watch(replace(s, now=s.now + later), Velocity())

    return account


def test_it_is_told_once_when_the_obstacle_has_lasted_a_quarter_of_a_second():
    account = braking(echo(0.2))
    assert [account(later) for later in (0.24, 0.26, 0.3)] == ["", "front sonar 0.20 m", ""]


@pytest.mark.parametrize(("distance", "is_one"), [(0.26, True), (0.28, False)])
@pytest.mark.parametrize("bearing", [0.0, 2.0])
def test_it_is_a_stop_that_ends_3_cm_or_more_inside_the_margin(distance, is_one, bearing):
    before = 0.5 * math.cos(bearing), 0.5 * math.sin(bearing)
    assert bool(braking(echo(distance, bearing=bearing), before)()) == is_one


@pytest.mark.parametrize(
    ("before", "moving", "allowed", "is_one"),
    [
        (0.13, 0.5, 0.0, True),
        (0.11, 0.5, 0.0, False),
        (0.5, 0.11, 0.0, False),
        (0.5, 0.5, 0.24, True),
        (0.5, 0.5, 0.26, False),
    ],
)
def test_the_robot_must_have_had_some_speed_and_lose_half_of_it(before, moving, allowed, is_one):
    assert bool(braking(echo(0.05), (before,), (moving,), allowed)()) == is_one


@pytest.mark.parametrize(
    ("then", "is_one"),
    [(echo(0.29), True), (echo(0.31), False), (echo(), False), (echo(0.2, 0.7), False)],
)
def test_an_echo_that_goes_away_for_a_moment_was_false(then, is_one):
    account = braking(echo(0.2))
    account(0.1, then)
    assert bool(account(0.26, echo(0.2))) == is_one


@pytest.mark.parametrize(
    ("bearing", "is_one"), [(0.34, True), (-0.34, True), (0.36, False), (-0.36, False)]
)
def test_the_obstacle_must_be_ahead_and_no_close_pass(bearing, is_one):
    assert bool(braking(echo(0.1, bearing=bearing))()) == is_one


@pytest.mark.parametrize(("wall", "is_one"), [(0.39, True), (0.41, False)])
def test_a_wall_further_on_does_not_make_a_close_pass_into_one(wall, is_one):
    beams = sectors((OBSTACLE, 0.4, 0.01, 0.25), (OBSTACLE, 0.0, 0.01, wall))
    assert bool(braking(beams)()) == is_one


def test_the_account_gives_the_nearest_obstacle_ahead():
    beams = sectors((OBSTACLE, 0.05, 0.01, 0.3), (OBSTACLE, 0.0, 0.01, 0.25))
    assert braking(beams)() == "front sonar 0.25 m"


def test_a_camera_a_drop_and_the_override_make_none():
    assert not braking(echo(), camera=view(OBSTACLE, 0.16))()
    assert not braking(sectors((Finding.DROP, 0.0, 0.5, 0.25), (OBSTACLE, 0, 0.01, 0.45)))()
    assert not braking(echo(0.1), inputs=[Override(True)])()


def test_what_it_only_remembers_has_not_turned_up():
    s = put(
        situation(saying("front", front=echo(0.35)), (0.5,), (0.5,)), "front", OBSTACLE, 0.25, ago=0
    )
    misses = NearMisses()
    misses.watch(s, Velocity(0.5))
    misses.watch(s, Velocity())
    assert not misses.watch(replace(s, now=s.now + 0.26), Velocity())
