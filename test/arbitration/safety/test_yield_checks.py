"""What is left of a velocity when something moves, or when a detector sees a cat."""

import cmath
import random
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from support.bench import Bench, detected
from support.situations import BOX, saying, situation, speeds, stops_within

from system1_agent.arbitration.safety.yield_checks import SLACK, _meeting, moving_object
from system1_agent.arbitration.world.moving_objects import MovingObject

KEPT = 0.15 + 0.1 + 0.03 + 0.15  # the radius, the margin, the aim, and the room for a walker


def limits(points, velocity, wanted=(0.5,), moving=None, age=0.0, **robot):
    """The thing's points and velocity are in the robot's frame, as they are now."""
    bench = Bench(robot={"drive": "omnidirectional", "acceleration": 0.5, **robot})
    s = situation(bench, wanted, wanted if moving is None else moving)
    place = s.evidence.tracker.pose = s.evidence.tracker.pose._replace(position=1 + 2j, yaw=0.7)
    then = place.to_fixed(np.atleast_1d(points).astype(complex) - velocity * age)
    thing = MovingObject("front", then, velocity * cmath.rect(1, 0.7), s.now - age)
    s.evidence.hazard_map.moving = SimpleNamespace(finding_anew=[], found=[thing])
    return [limit.scale * s.wanted.speed for limit in moving_object(s)]


@pytest.mark.parametrize("direction", [0.0, 1.0, -2.5])
@pytest.mark.parametrize("age", [0.0, 0.3])
def test_it_brakes_for_the_line_along_which_a_thing_will_cross(direction, age):
    way = cmath.rect(1, direction)
    wanted, slowly = (0.5 * way.real, 0.5 * way.imag), (0.1 * way.real, 0.1 * way.imag)
    found = limits((0.55 - 1j) * way, 1j * way, wanted, slowly, age)
    assert found == [approx(stops_within(0.55 - KEPT), abs=0.01)]


def test_both_ends_of_a_wide_thing_count():
    row = np.linspace(0.55, 1.5, 20) - 1j
    for points in (row, row[::-1]):
        assert limits(points, 1j, moving=(0.1,)) == [approx(stops_within(0.55 - KEPT), abs=0.01)]


@pytest.mark.parametrize("aside", [0.0, 0.3, 0.5, 0.7])
def test_no_part_of_a_very_wide_thing_slips_between_its_points(aside):
    front = 1.2 + 1j * (np.linspace(-2, 2, 60) + aside)
    assert limits(front, -1.0) == [0]


def test_the_hidden_middle_of_a_thing_counts():
    assert limits([1.2 - 0.7j, 1.2 + 0.7j], -1.0) == [0]


@pytest.mark.parametrize("pace", [0.2, 0.5])
def test_it_stops_short_of_where_an_oncoming_thing_is_a_second_after_they_would_meet(pace):
    # They come within 0.31 m after 0.8 s, if the thing is 0.6 s early.
    start = 0.31 + 0.5 * 0.75 + pace * 1.35
    (speed,) = limits(start, -pace, (0.5,), margin=0.04)
    assert speed == approx(stops_within(max(start - pace * 1.8 - KEPT + 0.06, 0)), abs=0.1)
    assert limits(start + 1.0, -pace) in ([], [0.5])


def nearest_pass(point, velocity, wanted, speed):
    """By small steps: how near the thing comes to the robot's front half within three seconds."""
    at, yaw, nearest, way = 0j, 0.0, np.inf, complex(*wanted[:2]) / abs(complex(*wanted[:2]))
    most = abs(complex(*wanted[:2]))
    for time in np.arange(0, 3, 0.02):
        then = np.maximum(time + np.arange(-0.6, 0.61, 0.05), 0)
        seen = (point + velocity * then - at) / cmath.rect(1, yaw) / way
        nearest = min(nearest, np.abs(seen[seen.real > 0]).min(initial=np.inf))
        step = min(speed + 0.5 * time, most, 0.5) * 0.02
        at, yaw = at + way * cmath.rect(step, yaw), yaw + wanted[2] / most * step
    return nearest - 0.15


@pytest.mark.parametrize("seed", range(4))
def test_the_two_meet_if_the_thing_comes_within_16_cm_even_if_early_or_late(seed):
    draw, outcomes = random.Random(seed), set()
    for _ in range(30):
        go = cmath.rect(draw.uniform(0.2, 0.8), draw.uniform(-3, 3))
        wanted, share = (go.real, go.imag, draw.choice([0, 0.3, -0.6])), draw.uniform(0, 0.6)
        s = situation(Bench(robot={"acceleration": 0.5}), wanted, [share * v for v in wanted])
        velocity = cmath.rect(draw.uniform(0.2, 0.8), draw.uniform(-3, 3))
        point = go / abs(go) * cmath.rect(draw.uniform(0.4, 1.8), draw.uniform(-1.2, 1.2))
        gap = nearest_pass(point, velocity, wanted, share * abs(go))
        if abs(gap - 0.16) > 0.06:
            meets = _meeting(s, np.array([point]), velocity, SLACK, 0.16) is not None
            assert meets == (gap < 0.16)
            outcomes.add(meets)
    assert outcomes == {True, False}


@pytest.mark.parametrize(("late", "yields"), [(0.8, True), (1.0, False)])
def test_it_does_not_yield_to_what_crosses_well_after_it_has_passed(late, yields):
    assert bool(limits(0.6 - 1j * (1.2 + late), 1j, margin=0.04)) == yields


@pytest.mark.parametrize("direction", [0.0, 2.0])
def test_it_does_not_brake_for_what_comes_from_behind_or_while_it_stands(direction):
    way = cmath.rect(1, direction)
    assert limits(-0.5 * way, 1.2 * way, (0.3 * way.real, 0.3 * way.imag)) == []
    assert limits(0.5 * way, -way, (0, 0, 1.0)) == []


@pytest.mark.parametrize(
    ("ahead", "aside", "speed", "brakes"),
    [(0.1, 0.85, 0.5, False), (0.25, 0.4, 0.5, True), (0.381, 1.3, 0.5, True)],
)
def test_it_goes_on_if_it_cannot_stop_short_of_the_line_and_can_get_across(
    ahead, aside, speed, brakes
):
    assert bool(limits(ahead - 1j * aside, 1j, moving=(speed,))) == brakes


def test_a_detection_gives_a_top_speed_and_a_place_to_stop():
    assert speeds(saying("front", "detector", detector=detected(3.0, 0.2)), (0.5,)) == {
        "detection": approx(0.2)
    }
    assert speeds(saying("front", "detector", detector=detected(0.2)), (0.5,)) == {
        "detection": approx(stops_within(0.07))
    }
    assert speeds(saying("front", "detector"), (0.5,)) == {}


@pytest.mark.parametrize("direction", [0.0, 1.0])
@pytest.mark.parametrize(("angle", "brakes"), [(-0.1, False), (-0.6, True)])
def test_what_walks_beside_it_is_no_reason_to_brake_unless_it_cuts_in(direction, angle, brakes):
    way = cmath.rect(1, direction)
    wanted = (0.2 * way.real, 0.2 * way.imag)
    assert bool(limits((0.1 + 0.2j) * way, cmath.rect(0.2, angle) * way, wanted)) == brakes


def test_a_thing_has_come_nearer_since_it_was_seen():
    now, late = (limits(0.8, -0.2, age=age) for age in (0.0, 0.3))
    assert now[0] < 0.5
    assert late == approx(now)


def test_it_lets_by_a_thing_that_cuts_in_from_behind_at_a_slant():
    velocity = 0.5 - 1j
    (speed,) = limits(0.55 - 1.3 * velocity, velocity, moving=(0.1,))
    assert speed < 0.5


@pytest.mark.parametrize(
    ("wanted", "start", "robot", "stops"),
    [
        ((0, 0, 1.0), 0.75, {"footprint": BOX}, True),  # within 4 cm of its corners in a second
        ((0, 0, -1.0), 0.75, {"footprint": BOX}, True),
        ((0, 0, 1.0), 0.78, {"footprint": BOX}, False),
        ((0, 0, 1.0), -0.3, {"footprint": BOX}, False),
        ((0.21, 0, 1.0), 0.75, {"footprint": BOX}, True),
        ((0.24, 0, 1.0), 0.75, {"footprint": BOX}, False),
        ((0, 0, 1.0), 0.3, {}, False),
    ],
)
def test_it_swings_no_corner_into_what_is_about_to_reach_it(wanted, start, robot, stops):
    s = situation(saying("front", robot=robot), wanted)
    place = s.evidence.tracker.pose
    velocity = cmath.rect(0.5, place.yaw)  # from behind
    thing = MovingObject("front", place.to_fixed(np.array([-start + 0j])), velocity, s.now)
    s.evidence.hazard_map.moving = SimpleNamespace(finding_anew=[], found=[thing])
    reason = "front sonar sees something moving at 0.5 m/s into its path"
    assert [limit[:3] for limit in moving_object(s)] == [(0, reason, "front")] * stops


@pytest.mark.parametrize(("wanted", "scales"), [((0.3,), [0]), ((0, 0, 1.0), [])])
def test_it_does_not_drive_while_a_sensor_looks_again_for_what_was_moving(wanted, scales):
    s = situation(Bench(), wanted)
    s.evidence.hazard_map.moving = SimpleNamespace(finding_anew=["front"], found=[])
    assert [limit.scale for limit in moving_object(s)] == scales


@pytest.mark.parametrize(("crosses", "brakes"), [(0.15, False), (0.45, True)])
def test_it_does_not_stop_in_the_way_of_what_cuts_in_from_behind(crosses, brakes):
    velocity = 0.5 - 1j
    assert bool(limits(crosses - 1.0 * velocity, velocity, (0.2,), (0.0,))) == brakes


def test_a_line_that_is_crossed_far_ahead_is_no_limit_yet():
    assert limits(1.2 - 2.4j, 1j) == []


def test_it_may_spin_while_something_comes_that_is_still_far_off():
    assert limits(1.5, -0.5, (0, 0, 1.0), footprint=BOX) == []
