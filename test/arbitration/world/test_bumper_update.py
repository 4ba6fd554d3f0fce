import math

import pytest
from support.scene import Scene, drop, free, obstacle, spots

from system1_agent.arbitration.world.hazards import Stage
from system1_agent.vocabulary import Finding

# With no width, each is felt at one point, 3 mm outside the rim.
BUMP, EDGE, NOTHING = obstacle(0, 0.0), drop(0, 0.0), free(0, 2.0)


def test_bumps_and_drops_lie_on_the_rim_where_they_are_felt():
    scene = Scene()
    left, right = (obstacle(0, 0.0, bearing=side * math.pi / 2) for side in (1, -1))
    scene.see("base", left, right, EDGE, NOTHING, confidence=0.9)
    assert [(each.finding, each.confidence, spots(each.points)) for each in scene.map.hazards] == [
        (Finding.OBSTACLE, 0.9, {0.153j, -0.153j}),
        (Finding.DROP, 0.9, {0.153}),
    ]


@pytest.mark.parametrize("felt", [BUMP, EDGE])
@pytest.mark.parametrize(
    ("spot", "yaw", "is_remembered"),
    [
        (-0.003, 0.0, True),
        (-0.001, 0.0, False),
        (0.05, 0.0, False),
        (0.05j, 0.0, False),
        (0.0, 0.29, False),
        (0.0, 0.31, True),
        (0.0, -0.31, True),
    ],
)
def test_what_was_felt_is_remembered_if_the_robot_backs_off_or_turns(
    felt, spot, yaw, is_remembered
):
    scene = Scene()
    scene.map.ground.tread(scene.now, scene.pose)
    scene.see("base", felt)
    scene.go(spot, yaw)
    scene.see("base", NOTHING)
    assert scene.remembered() == ({0.153} if is_remembered else set())


@pytest.mark.parametrize(
    ("felt", "seconds", "is_remembered"),
    [(BUMP, 0.49, True), (BUMP, 0.51, False), (EDGE, 0.1, False)],
)
def test_a_bumper_may_let_go_half_a_second_before_the_robot_is_seen_to_back_off(
    felt, seconds, is_remembered
):
    scene = Scene()
    scene.see("base", felt, times=2, after=3.0)
    assert len(scene.map.table.of(Stage.CONFIRMED)) == 1
    scene.see("base", NOTHING, after=seconds)
    scene.go(-0.01)
    scene.see("base", NOTHING)
    assert bool(scene.remembered()) == is_remembered


@pytest.mark.parametrize(
    ("way", "remembered"),
    [
        ((0, 0.03), {0.183}),
        ((0, 0.001), {0.153}),
        ((0, -0.001), {0.153}),
        ((0, -0.03), {0.153, 0.123}),
    ],
)
def test_a_bump_lies_where_it_was_felt_deepest(way, remembered):
    scene = Scene()
    for spot in way:
        scene.go(spot)
        scene.see("bumper", BUMP)
    scene.go(-0.1)
    scene.see("bumper", NOTHING)
    assert scene.remembered() == remembered


@pytest.mark.parametrize(
    ("felt", "been", "is_remembered"), [(EDGE, 0.07, False), (EDGE, 0.05, True), (BUMP, 0.1, True)]
)
def test_a_drop_that_the_robot_has_driven_over_is_a_black_spot(felt, been, is_remembered):
    scene = Scene()
    scene.go(been)
    scene.map.ground.tread(scene.now, scene.pose)
    scene.go(0.0)
    scene.see("base", felt)
    scene.go(-0.01)
    scene.see("base", NOTHING)
    assert bool(scene.remembered()) == is_remembered


def test_feeling_nothing_clears_no_memory():
    scene = Scene()
    scene.know("bumper", 0.153)
    scene.see("bumper", NOTHING)
    assert scene.remembered() == {0.153}


@pytest.mark.parametrize(
    ("spot", "yaw", "felt", "finding", "is_cleared"),
    [
        (0, 0.5, NOTHING, Finding.DROP, True),
        (0, -1.0, NOTHING, Finding.DROP, True),
        (0, 0.3, NOTHING, Finding.DROP, False),  # it lies between two cliff sensors
        (-0.003, 0.5, NOTHING, Finding.DROP, False),  # the edge may lie just beyond them
        (0, 0.5, drop(0, 0.0, bearing=2.0), Finding.DROP, False),
        (0, 0.5, NOTHING, Finding.OBSTACLE, False),
    ],
)
def test_a_cliff_sensor_that_finds_floor_there_clears_a_drop(spot, yaw, felt, finding, is_cleared):
    scene = Scene()
    scene.know("base", 0.153, finding=finding)
    scene.know("cliff", 0.153, finding=Finding.DROP)
    scene.go(spot, yaw)
    scene.see("base", felt)
    assert scene.remembered("cliff") and bool(scene.remembered("base")) != is_cleared
