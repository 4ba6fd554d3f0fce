import cmath
import math

import numpy as np
import pytest
from pytest import approx
from support.scans import BEAM, START, board, observed, scan

from system1_agent.arbitration.world.clusters import outline_of
from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.vocabulary import Finding, Sector

WALL = board(2.15, 3.0)


def outline(*boards):
    return outline_of(scan(boards, 100.0, FixedPose()))


def returns(*points):
    sectors = (Sector(Finding.OBSTACLE, cmath.phase(at), BEAM, abs(at)) for at in points)
    return outline_of(observed(sectors))


def middles(things):
    return [each.mean() for each in things]


def test_returns_lie_round_the_sensor_and_not_the_robots_centre():
    seen = observed([Sector(Finding.OBSTACLE, -math.pi / 2, BEAM, 2.0)], 7.0, mount=0.2 + 0.1j)
    found = outline_of(seen)
    assert found.captured == 7.0 and found.points == approx([-2j])
    assert START.to_robot(found.pose.to_fixed(found.points)) == approx([0.2 - 1.9j])


@pytest.mark.parametrize(
    ("finding", "distance", "confidence", "count"),
    [
        (Finding.OBSTACLE, 0.06, 1.0, 1),
        (Finding.OBSTACLE, 0.04, 1.0, 0),
        (Finding.OBSTACLE, 1.0, 0.6, 0),
        (Finding.DROP, 1.0, 1.0, 0),
        (Finding.FREE, 1.0, 1.0, 0),
    ],
)
def test_only_sure_obstacles_at_a_measured_distance_are_returns(
    finding, distance, confidence, count
):
    seen = observed([Sector(finding, 0.0, BEAM, distance, confidence)])
    assert len(outline_of(seen).points) == count


@pytest.mark.parametrize("middle", [0, 10, -10, 120, -150])
@pytest.mark.parametrize(
    ("degrees", "distance", "is_free"),
    [
        (0.5, 1.92, True),
        (0.5, 1.94, False),
        # A direction counts only if its neighbours, 2° to each side, were seen too.
        (7.9, 1.0, True),
        (8.1, 1.0, False),
        (-7.9, 1.0, True),
        (-8.1, 1.0, False),
        (180, 0.01, False),
    ],
)
def test_free_ground_ends_short_of_a_return_and_of_the_edges_of_the_view(
    middle, degrees, distance, is_free
):
    seen = observed([Sector(Finding.OBSTACLE, math.radians(middle), math.radians(20), 2.0)])
    point = START.to_fixed(cmath.rect(distance, math.radians(middle + degrees)))
    assert outline_of(seen).saw_free(np.array([point])).tolist() == [is_free]


@pytest.mark.parametrize("post", [1, -1, 91])
def test_a_thin_post_hides_its_own_direction_and_both_neighbours(post):
    thin = Sector(Finding.OBSTACLE, math.radians(post), BEAM, 1.0)
    found = outline_of(observed([thin, Sector(Finding.FREE, 0.0, math.tau, 4.0)]))
    behind = 2 * np.exp(1j * np.radians(post + np.array([-4, -2, 0, 2, 4])))
    assert found.saw_free(START.to_fixed(behind)).tolist() == [True, False, False, False, True]


@pytest.mark.parametrize(
    ("distance", "gap", "runs"), [(0.6, 0.14, 1), (0.6, 0.16, 2), (4.0, 0.31, 1), (4.0, 0.33, 2)]
)
@pytest.mark.parametrize("way", [1j, -1, 1])
def test_returns_adjoin_across_a_gap_that_grows_with_their_distance(distance, gap, runs, way):
    assert len(returns(*(end * way for end in board(distance, gap))).runs) == runs


def test_a_surface_straight_ahead_is_one_run_from_right_to_left():
    found = returns(1j, 1 + 0.15j, 1 - 0.15j, -1j, 1 + 0.05j, 1 - 0.05j)
    ahead = [1 - 0.15j, 1 - 0.05j, 1 + 0.05j, 1 + 0.15j]
    assert found.runs == [approx(ahead), approx([1j]), approx([-1j])]


@pytest.mark.parametrize(
    ("stride", "things"), [(0.44, [-1.5]), (0.46, [-1.5 + 0.23j, -1.5 - 0.23j])]
)
def test_two_legs_are_one_thing(stride, things):
    legs = (leg + step for leg in board(-1.5, stride) for step in (-0.03j, 0, 0.03j))
    assert middles(returns(*legs).things([], [])) == approx(things)


@pytest.mark.parametrize(("width", "count"), [(0.98, 1), (1.02, 0)])
def test_what_is_wider_than_a_metre_is_no_thing(width, count):
    assert len(returns(*np.linspace(*board(2.0, width), 12)).things([], [])) == count


@pytest.mark.parametrize(("points", "count"), [(90, 1), (91, 0)])
def test_nor_is_what_surrounds_the_robot(points, count):
    ring = 0.4 * np.exp(1j * np.linspace(0.1, 5.0, points))
    assert len(returns(*ring).things([], [])) == count


@pytest.mark.parametrize(
    ("width", "expected", "is_thing"),
    [
        (0.58, [], True),
        (0.48, [], False),
        (0.07, [5j, 2 + 0.22j], True),
        (0.07, [2 + 0.23j], False),
    ],
)
def test_what_has_come_before_a_wall_is_a_thing_if_it_is_wide_or_expected(
    width, expected, is_thing
):
    things = outline(WALL, board(2.0, width)).things([outline(WALL)], expected)
    assert middles(things) == approx([2.0] * is_thing)


def test_one_return_before_a_wall_is_no_thing_even_if_it_is_expected():
    assert not outline(WALL, board(2 + 0.02j, 0.02)).things([outline(WALL)], [2.0])


@pytest.mark.parametrize(
    ("past", "is_thing"),
    [
        ([], False),
        (["there", "there"], False),
        (["free", "there", "there"], True),
        (["there", "there", "free"], True),
        (["there", "free", "there"], False),
        (["masked", "free", "there"], True),
        (["nearly whole", "free", "there"], False),
        (["masked"], False),
    ],
)
def test_it_must_stand_on_ground_that_the_first_whole_view_or_the_last_saw_free(past, is_thing):
    def without_the_front(degrees):
        sectors = scan([WALL], 100.0, FixedPose()).sectors
        return outline_of(observed(sectors[degrees // 2 : -degrees // 2]))

    scene = WALL, board(2.0, 0.58)
    views = {
        "free": outline(WALL),
        "there": outline(*scene),
        "masked": without_the_front(30),
        "nearly whole": without_the_front(14),
    }
    assert len(outline(*scene).things([views[each] for each in past], [])) == is_thing


@pytest.mark.parametrize(("hidden", "middle"), [(0.3, 0.0), (0.45, -0.48)])
def test_a_large_thing_that_is_mostly_new_counts_whole(hidden, middle):
    before = outline((1.0 + (0.4 - hidden) * 1j, 1.0 + 1j))
    things = outline(board(2.0, 1.5)).things([before], [])
    assert middles(things) == [approx(2.0 + middle * 1j, abs=0.03)]


@pytest.mark.parametrize(
    ("gap", "deeper", "screen", "was_there", "is_one"),
    [
        (1.0, 0.0, 0.5, False, True),
        (1.0, 0.0, 0.5, True, False),
        (1.0, 0.0, 0.25, False, False),
        (1.2, 0.0, 0.6, False, True),
        (1.6, 0.0, 0.8, False, False),
        (1.0, 0.2, 0.5, False, True),
        (1.0, 1.0, 0.4, False, False),
    ],
)
def test_new_parts_abreast_are_also_one_thing_if_what_lies_between_them_is_hidden(
    gap, deeper, screen, was_there, is_one
):
    aside = 1j * (gap / 2 + 0.3)
    right, left = board(2.0 - aside, 0.6), board(2.0 + deeper + aside, 0.6)
    scene = right, left, board(1.0, screen)
    things = outline(*scene).things([outline(*(scene if was_there else scene[2:]))], [])
    assert sum(np.ptp(each.imag) > gap for each in things) == is_one
