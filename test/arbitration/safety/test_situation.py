"""More scenes are in test_limits.py."""

import cmath

import pytest
from pytest import approx
from support.situations import BOX, put, saying, situation, stops_within

from system1_agent.vocabulary import Finding


@pytest.mark.parametrize(
    ("wanted", "moving", "speed"),
    [((2.0,), (), 0.5), ((0.4, 0, -3.0), (), 0.2), ((0.06, 0.08), (0.3, 0.4), 0.5)],
)
def test_the_horizon_is_the_stop_from_what_it_has_or_may_be_allowed(wanted, moving, speed):
    s = situation(saying("front", robot={"speed_error": 0}), wanted, moving)
    assert stops_within(s.horizon) == approx(speed)


@pytest.mark.parametrize(("room", "is_met"), [(0.49, True), (0.51, False)])
def test_a_hazard_is_on_the_path_up_to_30_cm_beyond_the_stop(room, is_met):
    s = situation(saying("front", robot={"speed_error": 0}), (0.5,))
    found = put(s, "front", Finding.OBSTACLE, 0.15 + 0.13 + room).encounters
    assert [(each.room, each.gap) for each in found] == [approx((room, room + 0.13))] * is_met


@pytest.mark.parametrize(("turned", "is_met"), [(0.8, True), (-0.8, False)])
def test_a_path_can_be_tried_as_it_would_be_after_a_turn(turned, is_met):
    s = situation(saying("front"), (0.5,), turned=turned)
    assert bool(put(s, "front", Finding.OBSTACLE, cmath.rect(0.5, 0.8)).encounters) == is_met


def test_a_hazard_gives_the_gap_to_the_point_that_is_met_first():
    s = situation(saying("front", robot={"footprint": BOX}), (0.5,))
    put(s, "front", Finding.OBSTACLE, 0.2j, 0.6, 0.45)
    put(s, "front", Finding.DROP, -0.3, 0.15)
    assert [each.gap for each in s.encounters] == [approx(0.25), 0]
