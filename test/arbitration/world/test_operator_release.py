import math

import pytest
from support.scene import Scene, pose, rounded, spots

from system1_agent.arbitration.world.operator_release import OperatorRelease
from system1_agent.vocabulary import Finding, Velocity

AHEAD, LEFT, TURN = Velocity(0.3), Velocity(0.0, 0.3), Velocity(turn=1.0)
BOX = {"footprint": [0.3, 0.1, -0.3, 0.1, -0.3, -0.1, 0.3, -0.1]}


def released(scene, spot=0.5, way=AHEAD, *, drop=False):
    return OperatorRelease.of(spot, way, scene.pose, scene.evidence.envelope, drop)


@pytest.mark.parametrize(
    ("robot", "spot", "way", "inside", "outside"),
    [
        ({}, 0.5 + 0.1j, AHEAD, (0.36, 0.99), (0.34, 1.01)),
        ({}, 0.5 + 0.1j, AHEAD, (0.5 + 0.28j, 0.5 - 0.28j), (0.5 + 0.3j, 0.5 - 0.3j)),
        ({}, 0.5 - 0.3j, AHEAD, (0.5 - 0.39j,), (0.5 - 0.41j,)),  # it was met on a curve
        ({}, 0.1 + 0.5j, LEFT, (0.36j, 0.99j, 0.5j - 0.28), (0.34j, 1.01j, 0.5j - 0.3)),
        ({}, -0.5j, TURN, (-0.36j, -0.99j), (-0.34j, -1.01j, 0.5)),
        (BOX, 0.5, AHEAD, (0.5 + 0.23j,), (0.5 + 0.25j,)),
        (BOX, 0.5j, LEFT, (0.5j + 0.43,), (0.5j + 0.45,)),
    ],
)
def test_it_covers_half_a_metre_of_the_lane_and_a_little_round_it(
    robot, spot, way, inside, outside
):
    scene = Scene(robot=robot)
    hazard = scene.hazard("camera", *inside, *outside)
    assert spots(hazard.points[released(scene, spot, way).covers(hazard)]) == rounded(*inside)


@pytest.mark.parametrize(
    ("sensor", "finding", "names_drop", "is_covered"),
    [
        ("camera", Finding.OBSTACLE, True, True),
        ("camera", Finding.DROP, True, True),
        ("camera", Finding.DROP, False, False),
        ("depth", Finding.UNKNOWN, True, True),
        ("depth", Finding.DROP, True, False),
        ("sonar", Finding.OBSTACLE, True, False),
    ],
)
def test_it_covers_no_measurement_and_a_drop_only_by_name(sensor, finding, names_drop, is_covered):
    scene = Scene()
    hazard = scene.hazard(sensor, 0.5, finding=finding)
    assert released(scene, drop=names_drop).covers(hazard).tolist() == [is_covered]


@pytest.mark.parametrize(("travelled", "holds"), [(1.99, True), (2.01, False)])
def test_it_ends_after_2_m_of_travel_and_never_with_time(travelled, holds):
    assert released(Scene()).holds(math.inf, pose(travelled=travelled)) == holds


@pytest.mark.parametrize(("at", "is_within"), [(1.19, True), (1.21, False)])
def test_the_robot_is_near_released_ground_until_its_reach_has_passed_the_end(at, is_within):
    assert released(Scene()).is_within(0.2, pose(at)) == is_within
