import cmath

import pytest
from pytest import approx
from support.situations import put, saying, situation

from system1_agent.arbitration.safety.docking import DockingApproach
from system1_agent.vocabulary import Docking, Finding


def is_on(docking, now, travelled):
    docking.advance(now, travelled)
    return docking.is_on


def beats_on(docking, now, travelled):
    docking.take(now, True, travelled)
    return is_on(docking, now, travelled)


@pytest.mark.parametrize(("later", "lasts"), [(0, True), (0.45, True), (0.55, False), (-1, False)])
def test_it_lasts_for_half_a_second_after_a_beat(later, lasts):
    docking = DockingApproach()
    docking.take(100, True, 5)
    assert is_on(docking, 100 + later, 5) == lasts


def test_a_false_beat_ends_it_at_once():
    docking = DockingApproach()
    assert beats_on(docking, 100, 5)
    docking.take(100.1, False, 5)
    assert not is_on(docking, 100.1, 5)


@pytest.mark.parametrize(
    ("pause", "way", "lasts"),
    [(0.45, 0.95, True), (0.45, 1.05, False), (0.55, 1.05, True), (-1, 1.05, True)],
)
def test_one_run_of_beats_covers_a_metre(pause, way, lasts):
    docking = DockingApproach()
    assert beats_on(docking, 100, 5)
    assert beats_on(docking, 100 + pause, 5 + way) == lasts


@pytest.mark.parametrize(
    ("gap", "way", "lasts"),
    [
        (0.045, 0.06, True),
        (0.035, 0.03, True),
        (0.035, 0.04, False),
        (0.035, 0.13, False),
        (0.035, 0.14, True),
    ],
)
def test_the_last_4_cm_are_driven_once_until_it_has_backed_off_by_10(gap, way, lasts):
    docking = DockingApproach()
    assert beats_on(docking, 100, 5)
    docking.near(gap, 5)
    docking.near(gap, 5.02)  # it pushes the thing along
    assert beats_on(docking, 100.1, 5 + way) == lasts


def docks(direction=0.0):
    bench = saying("front", "camera", "bumper", "detector")
    way = cmath.rect(0.08, direction)
    s = situation(bench, (way.real, way.imag))
    bench.give(Docking(True))
    return s


@pytest.mark.parametrize(
    ("sensor", "finding", "ago", "kept"),
    [
        ("front", Finding.OBSTACLE, None, 0.005),
        ("front", Finding.OBSTACLE, 0.1, 0.02),
        ("camera", Finding.OBSTACLE, None, 0.005),
        ("front", Finding.DROP, None, 0.13),
        ("camera", Finding.DROP, None, 0.13),
        ("bumper", Finding.OBSTACLE, 0.1, 0.13),
        ("detector", Finding.OBSTACLE, None, 0.13),
    ],
)
def test_it_creeps_up_to_an_obstacle_but_no_drop_person_or_thing_that_it_hit(
    sensor, finding, ago, kept
):
    (met,) = put(docks(), sensor, finding, 0.15 + 0.2, ago=ago).encounters
    assert met.room == approx(0.2 - kept)


@pytest.mark.parametrize("direction", [0.0, 2.0])
@pytest.mark.parametrize(
    ("point", "dock", "is_dock"),
    [
        (0.25 + 0.09j, None, True),
        (0.25 - 0.11j, None, False),
        (0.25 + 0.11j, None, False),
        (0.25 + 0.15j, 0.36, True),
        (0.25 + 0.15j, 0.38, False),
        (0.25 + 0.15j, -0.3, False),
    ],
)
def test_the_dock_lies_straight_ahead_and_its_sides_jut_out_by_12_cm_at_most(
    direction, point, dock, is_dock
):
    s, way = docks(direction), cmath.rect(1, direction)
    put(s, "front", Finding.OBSTACLE, point * way)
    if dock:
        put(s, "front", Finding.OBSTACLE, dock * way)
    assert (s.encounters[0].room == approx(abs(point) - 0.15 - 0.005)) == is_dock
