import cmath

import pytest
from support.scene import Scene, drop, free, obstacle

from system1_agent.arbitration.world.hazards import Stage
from system1_agent.arbitration.world.lifts import Lifts, is_aloft
from system1_agent.vocabulary import Finding

DROP, OBSTACLE = Finding.DROP, Finding.OBSTACLE
BLIND = 0.3  # m, where the floor comes into view


def floor(start, end, bearing=0.0, width=0.05):
    return free(end, width, near=start, bearing=bearing)


def thing(at):
    return obstacle(at, near=BLIND)


NO_FLOOR = [drop(0, near=BLIND, bearing=each) for each in (-0.3, -0.1, 0.1, 0.3)]


@pytest.mark.parametrize(
    ("view", "stays_aloft"),
    [
        (NO_FLOOR, True),
        ([*NO_FLOOR, thing(1.0)], True),
        ([*NO_FLOOR, floor(BLIND, 0.31)], False),
        ([*NO_FLOOR, drop(0.31, near=BLIND)], False),
        ([thing(1.0)], False),
    ],
)
def test_a_robot_is_aloft_until_any_floor_shows(view, stays_aloft):
    scene = Scene()
    assert is_aloft(scene.observe("depth", *view), scene.map, True) is stays_aloft


@pytest.mark.parametrize(
    ("measured", "expected"),
    [
        (floor(BLIND, 0.55, width=1.0), True),
        (floor(BLIND, 0.53, width=1.0), False),
        (floor(BLIND, 1.0, bearing=-0.3), False),
    ],
)
def test_a_robot_is_aloft_if_floor_that_it_measured_has_vanished(measured, expected):
    scene = Scene()
    scene.see("depth", measured)
    assert is_aloft(scene.observe("depth", *NO_FLOOR), scene.map, False) is expected


@pytest.mark.parametrize(
    ("shift", "known", "expected"),
    [(0.003, OBSTACLE, True), (0.005, OBSTACLE, False), (0, DROP, False)],
)
def test_a_robot_at_rest_is_aloft_if_a_drop_appears_where_none_was_known(shift, known, expected):
    scene = Scene()
    scene.know("depth", 1.0, stage=Stage.FOUND)
    scene.know("cliff", -1.0, finding=known)
    scene.go(shift)
    assert is_aloft(scene.observe("depth", *NO_FLOOR), scene.map, False) is expected


@pytest.mark.parametrize(
    ("edge", "since", "expected"), [(0.35, 0.01, False), (0.37, 0.01, True), (0.35, 0.0, True)]
)
def test_a_robot_that_has_driven_up_to_an_edge_is_not_aloft(edge, since, expected):
    scene = Scene()
    scene.see("depth", floor(BLIND, 0.6, width=1.0))
    scene.know("depth", since + cmath.rect(edge, 0.1), finding=DROP)
    scene.go(since)
    assert is_aloft(scene.observe("depth", *NO_FLOOR), scene.map, False) is expected


OPEN, SHORT = floor(BLIND, 0.56), floor(BLIND, 0.54)


@pytest.mark.parametrize(
    ("frames", "shift", "views", "was_carried"),
    [
        (5, 0.0, [[OPEN]], True),
        (3, 0.0, [[OPEN]], False),  # as after a bump
        (5, 0.003, [[OPEN]], True),
        (5, 0.005, [[OPEN]], False),  # it has backed off
        (5, 0.0, [[OPEN, *NO_FLOOR], [OPEN]], True),
        (5, 0.0, [[OPEN, OPEN, OPEN, NO_FLOOR[0]]], False),
        (5, 0.0, [[OPEN, drop(1.0, near=BLIND)]], True),
        (5, 0.0, [[OPEN, SHORT, thing(1.0)]], False),
        (5, 0.0, [[OPEN], [OPEN]], False),  # it is told once
    ],
)
def test_floor_that_appears_before_a_robot_at_an_edge_shows_that_it_was_carried(
    frames, shift, views, was_carried
):
    scene, lifts = Scene(), Lifts()
    for _ in range(frames):
        assert lifts.carried_until(scene.observe("depth", *NO_FLOOR), scene.map) is None
    scene.go(shift)
    until = [lifts.carried_until(scene.observe("depth", *view), scene.map) for view in views][-1]
    assert until == (pytest.approx(scene.now + 0.3) if was_carried else None)
