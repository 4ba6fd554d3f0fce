import math

import numpy as np
import pytest
from pytest import approx

from system1_agent.arbitration.world.geometry import (
    NO_POINTS,
    FixedPose,
    along_arc,
    gaps,
    joined,
)
from system1_agent.vocabulary import Velocity

QUARTER = math.pi / 2
FACING_Y = FixedPose(2 + 1j, QUARTER, travelled=7.0)


@pytest.mark.parametrize(("own", "fixed"), [(0, 2 + 1j), (3, 2 + 4j), (0.5j, 1.5 + 1j)])
def test_points_go_between_the_robots_frame_and_the_fixed_one(own, fixed):
    assert FACING_Y.to_fixed(own) == approx(fixed)
    assert FACING_Y.to_robot(fixed) == approx(own)


def test_a_step_between_two_poses_leads_from_the_one_to_the_other():
    other, step = FixedPose(1 + 4j, QUARTER - 0.5), FixedPose(3 + 1j, -0.5)
    assert FACING_Y.to(other) == approx(step)
    assert FACING_Y.then(step) == approx((other.position, other.yaw, 7.0))


@pytest.mark.parametrize(
    ("velocity", "position", "yaw"),
    [
        (Velocity(0.4), 2 + 1.2j, QUARTER),
        (Velocity(-0.4, 0.2), 1.9 + 0.8j, QUARTER),
        (Velocity(turn=20.0), 2 + 1j, QUARTER + 10),
    ],
)
def test_half_a_second_of_motion(velocity, position, yaw):
    assert FACING_Y.after(velocity, 0.5) == approx((position, yaw, 7.0))


@pytest.mark.parametrize("side", [1, -1])
def test_the_poses_along_a_turn_lie_on_its_circle(side):
    poses = FACING_Y.along(Velocity(0.5, turn=side * 0.5), math.pi)
    centre = FACING_Y.position - side
    assert [abs(each.position - centre) for each in poses] == approx([1] * len(poses), abs=1e-3)
    assert poses[0] == FACING_Y
    assert poses[-1][:2] == approx((centre + 1j, QUARTER + side * QUARTER), abs=1e-3)


@pytest.mark.parametrize("velocity", [Velocity(0.195), Velocity(turn=0.39), Velocity(turn=-0.39)])
def test_nothing_within_half_a_metre_shifts_more_than_4_cm_between_two_poses(velocity):
    spots = [each.to_fixed(0.5 + 0j) for each in FACING_Y.along(velocity, 2.0)]
    assert np.abs(np.diff(spots)) == approx([0.039] * 10, abs=1e-4)


def test_a_long_way_has_no_more_than_50_steps():
    poses = FACING_Y.along(Velocity(2.5), 4.0)
    assert [each.position for each in poses] == approx(2 + 1j * np.linspace(1, 11, 51))


@pytest.mark.parametrize("turn", [0.2, -0.2])
def test_motion_counts_metres_and_radians(turn):
    assert FixedPose(2.3 + 0.6j, QUARTER + turn).moved_from(FACING_Y) == approx(0.7)


@pytest.mark.parametrize("count", range(4))
def test_groups_of_points_are_joined_in_order(count):
    groups = [np.array([n, n + 1j]) for n in range(count)]
    assert joined(groups).tolist() == [0, 1j, 1, 1 + 1j, 2, 2 + 1j][: 2 * count]


def test_a_gap_is_to_the_nearest_point_and_infinite_without_any():
    points = np.array([1 + 1j, 5, -3 + 5j])
    assert gaps(points, np.array([1 + 2j, 7])) == approx([1, 2, 5])
    assert gaps(points, NO_POINTS).tolist() == [math.inf] * 3


@pytest.mark.parametrize(
    ("curvature", "places"),
    [(0.0, [0, math.pi, math.tau]), (0.5, [0, 2 + 2j, 4j]), (-0.5, [0, 2 - 2j, -4j])],
)
def test_an_arc_bends_to_the_side_of_its_curvature(curvature, places):
    assert along_arc(np.array([0, math.pi, math.tau]), curvature) == approx(places)
