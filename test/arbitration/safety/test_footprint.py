import math

import numpy as np
import pytest
from pytest import approx

from system1_agent.arbitration.safety.footprint import Footprint
from system1_agent.settings.robot import RobotSettings
from system1_agent.vocabulary import Velocity

ROUND = Footprint(RobotSettings(radius=0.2))
CORNERS = [(0.3, 0.1), (-0.2, 0.1), (-0.2, -0.15), (0.3, -0.15)]
BOX = Footprint(RobotSettings(footprint=sum(CORNERS, ())))


@pytest.mark.parametrize("corners", [CORNERS, CORNERS[::-1]])
def test_clearance_is_the_distance_to_the_outline_and_negative_inside(corners):
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (200, 2))
    beyond = np.maximum([-0.2, -0.15] - points, points - [0.3, 0.1])
    true = np.hypot(*beyond.clip(0).T) + beyond.max(axis=1).clip(max=0)
    box = Footprint(RobotSettings(footprint=sum(corners, ())))
    assert box.clearance(points @ [1, 1j]) == approx(true)
    assert ROUND.clearance(points @ [1, 1j]) == approx(np.hypot(*points.T) - 0.2)
    assert (box.gap(0.5 + 0j), ROUND.gap(0.5j)) == approx((0.2, 0.3))


def test_its_sizes():
    assert (BOX.reach, BOX.inner_radius) == approx((math.hypot(0.3, 0.15), 0.1))
    assert (ROUND.reach, ROUND.inner_radius, ROUND.extent(1.0)) == approx((0.2,) * 3)
    assert [BOX.extent(n * math.pi / 2) for n in range(4)] == approx([0.3, 0.1, 0.2, 0.15])


def test_the_rim_lies_on_the_outline():
    bearings = np.arange(4) * math.pi / 2
    assert BOX.rim(bearings) == approx([0.3, 0.1j, -0.2, -0.15j], abs=0.004)
    assert ROUND.rim(bearings) == approx([0.2, 0.2j, -0.2, -0.2j])


def test_the_outline_sweeps_as_fast_as_its_fastest_corner():
    assert BOX.sweep_speed(Velocity(0.2, 0.0, 2.0)) == approx(math.hypot(0.2 + 0.3, 0.6))
    assert ROUND.sweep_speed(Velocity(0.3, 0.4, 2.0)) == approx(0.5)


@pytest.mark.parametrize(("velocity", "pace"), [((0.3, 0, 1), 0.3), ((0.1, 0, -2), 0.4)])
def test_a_cap_on_speed_also_holds_a_spin(velocity, pace):
    assert ROUND.pace(Velocity(*velocity)) == approx(pace)


def test_its_reach_is_that_of_its_furthest_corner():
    robot = RobotSettings(footprint=(0.4, 0.3, -0.1, 0.1, -0.1, -0.1, 0.2, -0.1))
    assert Footprint(robot).reach == approx(0.5)


@pytest.mark.parametrize(("direction", "aside"), [(0, 0.3), (math.pi, 0.3), (math.pi / 2, 0.25)])
def test_a_lopsided_body_is_as_wide_as_its_wider_side(direction, aside):
    corners = (0.25, 0.1, -0.2, 0.1, -0.2, -0.3, 0.25, -0.3)
    assert Footprint(RobotSettings(footprint=corners)).aside(direction) == pytest.approx(aside)
