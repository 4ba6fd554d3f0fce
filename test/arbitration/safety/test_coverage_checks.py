"""More scenes are in test_limits.py."""

import math

import pytest
from pytest import approx
from support.bench import echo, view
from support.situations import BOX, START, left_by, saying, sectors, situation, stops_within

from system1_agent.arbitration.safety.coverage_checks import (
    drop_coverage,
    obstacle_coverage,
    released_ground,
)
from system1_agent.vocabulary import Finding, Release, Sense

FREE = Finding.FREE


def speed(check, s):
    return min(left_by(check, s), default=s.wanted.speed)


def beam(aside, end=4.0):
    return sectors((FREE, 0.0, 0.01, end), y=aside)


@pytest.mark.parametrize(("blind_speed", "left"), [(0.1, 0.1), (0.0, 0.0), (0.7, 0.5)])
def test_where_no_sensor_looks_it_goes_at_its_blind_speed(blind_speed, left):
    s = situation(saying("front", robot={"blind_speed": blind_speed}), (-0.5,))
    assert left_by(obstacle_coverage, s) == [approx(left)]


@pytest.mark.parametrize("says", [echo(0.3), sectors((FREE, 0.0, 0.5, 0.3, 0.6))])
def test_a_hazard_or_a_doubt_is_not_called_the_end_of_a_sensors_sight(says):
    assert list(obstacle_coverage(situation(saying("front", front=says), (0.5,)))) == []


@pytest.mark.parametrize(("turn", "slows"), [(0.15, False), (0.75, True), (-0.75, True)])
def test_it_slows_in_a_curve_that_leaves_its_one_cone(turn, slows):
    s = situation(saying("front", front=sectors((FREE, 0.0, 0.2, 4.0))), (0.5, 0, turn))
    assert (speed(obstacle_coverage, s) < 0.5) == slows


def test_the_lane_is_checked_as_far_as_the_stop_and_its_margin_reach():
    """The shorter view ends at 0.24 m and counts for 0.2 m more, which is 0.28 m of travel."""
    bench = saying(
        "front", "rear", front=beam(0.075), rear=beam(-0.075, 0.24), robot={"speed_error": 0}
    )
    assert speed(obstacle_coverage, situation(bench, (0.5,))) == approx(stops_within(0.18))


@pytest.mark.parametrize(("aside", "left"), [(0.12, 0.5), (0.14, 0.1)])
def test_a_long_robots_lane_is_as_wide_as_its_front(aside, left):
    bench = saying("front", "rear", front=beam(aside), rear=beam(-0.05), robot={"footprint": BOX})
    assert speed(obstacle_coverage, situation(bench, (0.5,))) == approx(left)


def test_the_half_of_the_lane_that_a_failed_sensor_guards_is_left_to_its_rule():
    bench = saying("front", "camera", front=beam(0.075), camera=None)
    assert speed(obstacle_coverage, situation(bench, (0.5,))) == 0.5


@pytest.mark.parametrize(("turn", "limits"), [(0.45, 0), (-0.55, 1)])
def test_corners_may_swing_blind_at_the_blind_speed(turn, limits):
    s = situation(saying("front", robot={"footprint": BOX}), (0, 0, turn))
    assert len(list(obstacle_coverage(s))) == limits


@pytest.mark.parametrize(
    ("names", "settings", "left"),
    [
        (("front", "cliff"), {}, 0.0),
        (("front", "depth"), {}, 0.0),
        (("front",), {}, 0.5),
        (("cliff",), {"robot": {"no_drops": True}}, 0.5),
        (("cliff",), {"sensors": {"cliff": {"authority": "advise"}}}, 0.5),
    ],
)
def test_a_robot_that_looks_for_drops_does_not_reverse_onto_unknown_floor(names, settings, left):
    assert speed(drop_coverage, situation(saying(*names, **settings), (-0.5,))) == left


@pytest.mark.parametrize(("crossed", "left"), [(0.02, 0.0), (0.5, 0.1)])
def test_it_sets_off_backwards_over_floor_that_it_has_crossed(crossed, left):
    s = situation(saying("cliff"), (-0.1,), held=True)
    for way in (0.021 * count for count in range(round(crossed / 0.021) + 1)):
        pose = START._replace(position=START.to_fixed(complex(-way)), travelled=5 + way)
        s.evidence.hazard_map.ground.tread(s.now, pose)
    assert speed(drop_coverage, s) == approx(left)


def test_it_backs_onto_floor_that_it_has_measured_before_it_turned_round():
    s = situation(saying("depth", depth=sectors((FREE, 0, 2.5, 2.0), sense=Sense.DEPTH)), (-0.5,))
    s.evidence.tracker.pose = START._replace(yaw=START.yaw + math.pi)
    assert speed(drop_coverage, s) == approx(0.1)


@pytest.mark.parametrize(
    ("others", "back", "left"), [((), 0.5, [0.08]), ((), 0.7, []), (("cliff",), 0.0, [])]
)
def test_it_creeps_near_released_ground_unless_a_cliff_sensor_guards_it(others, back, left):
    """That ground begins 0.35 m ahead and is 0.5 m long, and the robot stops within 0.31 m."""
    bench = saying("camera", *others, camera=view(Finding.OBSTACLE, 0.2))
    s = situation(bench, (0.5,))
    bench.give(Release())
    s.evidence.tracker.pose = START._replace(position=START.to_fixed(complex(-back)))
    assert left_by(released_ground, s) == left
