"""The default robot keeps its centre 0.2 m from a zone: its radius, and 5 cm."""

import cmath
import math

import numpy as np
import pytest
from pytest import approx
from support.situations import saying, situation, stops_within

from system1_agent.arbitration.safety.zone_checks import keep_out
from system1_agent.vocabulary import Hold, KeepOut, WithoutZones

LOST = KeepOut(localised=False)
EDGE = (0, "it is at the edge of a keep-out zone")
LEAVES = (approx(0.15), "it is inside a keep-out zone, which it may leave")


def flat(*points):
    return tuple(np.array(points, complex).view(float))


def limits(*inputs, wanted=(0.5,), moving=(), since=0.0, **settings):
    """Speeds and reasons, once the robot has gone `since` metres round and is back again."""
    bench = saying("front", **settings)
    s = situation(bench, wanted, moving)
    bench.give(*inputs)
    tracker = s.evidence.tracker
    tracker.pose = tracker.pose._replace(travelled=tracker.pose.travelled + since)
    return [(limit.scale * s.wanted.speed, limit.reason) for limit in keep_out(s)]


@pytest.mark.parametrize("direction", [0.0, 2.0])
@pytest.mark.parametrize("radius", [0.0, 3.0])
def test_it_can_stop_5_cm_before_a_zone(direction, radius):
    way = cmath.rect(1, direction)
    zone = KeepOut(distant=(*flat((0.31 + radius) * way), radius), outline=flat(-9 * way))
    assert limits(zone, wanted=flat(0.5 * way)) == [
        (approx(stops_within(0.1)), "a keep-out zone begins 0.15 m on")
    ]


@pytest.mark.parametrize(
    ("point", "turn", "is_met"),
    [
        (0.3 + 0.19j, 0, True),
        (0.3 - 0.21j, 0, False),
        (0.79, 0, True),  # 0.3 m beyond where it could stop
        (0.83, 0, False),
        (5.0, 0, False),
        (0.33 - 0.33j, -1.5, True),
        (0.33 - 0.33j, 1.5, False),
    ],
)
def test_only_a_zone_near_the_path_counts(point, turn, is_met):
    assert bool(limits(KeepOut(outline=flat(point)), wanted=(0.5, 0, turn))) == is_met


def test_a_zone_counts_on_the_path_from_where_its_present_turn_ends():
    beside = KeepOut(outline=flat(0.4 + 0.25j))
    assert limits(beside, moving=(0.5, 0, 1.2)) and not limits(beside, moving=(0.5, 0, -1.2))


def edge(slope):
    """It passes 0.19 m to the robot's left."""
    return [x + 1j * (0.19 + slope * x) for x in np.arange(-0.5, 1.0, 0.02)]


@pytest.mark.parametrize(
    ("outline", "found"),
    [
        ([0.19], [EDGE]),
        ([0.21], [(0, "a keep-out zone begins 0.05 m on")]),
        ([-0.19], []),
        ([0.06 + 0.18j], [EDGE]),
        ([0.03 + 0.19j], []),  # 2 mm nearer, as between two points of an outline
        (edge(0.01), []),
        (edge(-0.01), [EDGE]),
        ([-0.18, 0.35], [(approx(stops_within(0.14)), "a keep-out zone begins 0.19 m on")]),
    ],
)
def test_at_the_edge_it_may_drive_away_or_along_but_no_nearer(outline, found):
    assert limits(KeepOut(outline=flat(*outline))) == found


@pytest.mark.parametrize(
    "zone", [KeepOut(outline=flat(0.1)), KeepOut(outline=flat(0.5), exits=flat(0.52)), LOST]
)
def test_it_may_always_turn_on_the_spot(zone):
    assert limits(zone, wanted=(0, 0, 1.0)) == []


@pytest.mark.parametrize(
    ("depth", "degrees", "side"),
    [
        (0.5, 0, None),
        (0.5, 80, None),
        (0.5, -82, "82° to its right"),
        (0.5, 120, "120° to its left"),
        (0.1, 50, None),
        (0.012, 0, None),
        (0.012, 90, "90° to its left"),
        (0.012, -170, "170° to its right"),
    ],
)
def test_inside_a_zone_it_only_goes_outward_and_says_where_that_is(depth, degrees, side):
    out = cmath.rect(1, math.radians(degrees))
    zone = KeepOut(outline=flat((depth - 0.007) * out), exits=flat(-2 * out, depth * out))
    held = (0, f"it is inside a keep-out zone, and the way out is {side}")
    assert limits(zone) == [held if side else LEAVES]


@pytest.mark.parametrize(("behind", "may_go"), [(0.89, True), (0.84, False)])
def test_near_the_middle_of_a_zone_it_does_not_cross_to_the_far_side(behind, may_go):
    zone = KeepOut(outline=flat(-behind + 0.01), exits=flat(-behind, 1.8 - behind))
    assert (limits(zone) == [LEAVES]) == may_go


def test_it_goes_no_deeper_into_a_zone_whose_outline_it_was_not_given():
    assert [speed for speed, _ in limits(KeepOut(exits=flat(-0.5)))] == [0]


@pytest.mark.parametrize(
    ("given", "why"),
    [(LOST, "the robot is not localised"), (KeepOut(fault="no file"), "no file")],
)
def test_zones_that_may_be_anywhere_stop_it_and_once_waived_slow_it(given, why):
    slow = (approx(0.15), f"a keep-out zone may be near, and {why}")
    assert limits(given) == [(0, f"a keep-out zone may be anywhere, since {why}"), slow]
    assert limits(given, WithoutZones()) == [slow]
    bench = saying("front")
    bench.give(given)
    assert next(keep_out(situation(bench, (0.5,)))).hold is Hold.ZONES_LOST


@pytest.mark.parametrize(
    ("nearest", "then", "slows"), [(3.1, [LOST], True), (3.2, [LOST], False), (0.5, [], False)]
)
def test_without_a_pose_it_slows_once_a_zone_could_be_within_a_metre(nearest, then, slows):
    assert bool(limits(KeepOut(outline=flat(-nearest), nearest=nearest), *then, since=2)) == slows


@pytest.mark.parametrize(("odometry", "further"), [(True, 0.06), (False, 0.6)])
def test_without_a_pose_it_keeps_further_away_by_a_share_of_the_way_since(odometry, further):
    zone = KeepOut(outline=flat(0.31 + further))
    ((_, reason),) = limits(zone, LOST, since=2, odometry=odometry)
    assert reason == "a keep-out zone begins 0.15 m on, and the robot is not localised"
