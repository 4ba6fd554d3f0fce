import math

import numpy as np
import pytest
from support.scene import START, Scene, free, obstacle, pose, spots

from system1_agent.arbitration.world.hazards import Stage, points_of
from system1_agent.arbitration.world.verdict_release import VerdictRelease
from system1_agent.vocabulary import Finding, Sense, Velocity

AHEAD = Velocity(0.3)
STOPS_AT = 0.28  # m from the centre: the radius, the margin, and 3 cm for noise


def release(scene, way=AHEAD, *, drop=False):
    return scene.map.release(scene.pose, way, scene.evidence.envelope, drop=drop)


def unreleased(scene, *at):
    """Of the obstacles that the camera finds at these spots."""
    hazards = scene.map.unreleased([scene.hazard("camera", *at)], scene.now, scene.pose)
    return spots(points_of(hazards))


def verdict(scene, bearing=0.0):
    view = scene.judgment("camera", free(1.0, 1.0, bearing=bearing))
    return VerdictRelease.of(view, scene.pose, 1.0)


def test_the_hazards_are_those_in_view_and_then_those_remembered():
    scene = Scene()
    scene.know("camera", 1.0)
    for sensor, stage in [("sonar", Stage.FOUND), ("lidar", Stage.FOUND), ("own", Stage.CONFIRMED)]:
        scene.know(sensor, 1.0, stage=stage)
    assert [each.sensor for each in scene.map.hazards] == ["lidar", "sonar", "camera"]


def test_an_impact_is_remembered_as_a_sure_obstacle_on_that_side_of_the_rim():
    scene = Scene()
    scene.map.remember_impact("imu", -1.0, scene.pose, scene.body)
    (row,) = scene.map.table.of(Stage.REMEMBERED)
    assert row[:4] == ("imu", Sense.MOTION, Finding.OBSTACLE, 1.0)
    assert np.angle(START.to_robot(row.points))[[0, -1]] == pytest.approx([-1.6, -0.4])


def test_what_a_failed_sensor_had_confirmed_is_remembered_and_its_view_is_gone():
    scene = Scene()
    scene.see("sonar", obstacle(0.5), times=2)
    scene.know("sonar", 0.5, stage=Stage.PASSING)
    scene.see("lidar", obstacle(0.5j))
    scene.map.lose("sonar", scene.pose)
    assert (scene.remembered(), scene.found()) == ({0.5}, {0.5j})
    assert not scene.map.table.of(Stage.PASSING)
    assert not scene.map.echoes.tracks
    assert scene.map.ground.sensors(Sense.RANGE) == ["lidar"]


def test_a_sensor_that_stays_failed_does_not_renew_its_memory():
    scene = Scene()
    scene.know("sonar", 0.5, stage=Stage.CONFIRMED)
    scene.map.lose("sonar", scene.pose)
    assert not scene.remembered()


def test_no_scan_is_matched_with_one_from_before_a_failure():
    scene = Scene()
    scene.take("lidar", obstacle(1.0), obstacle(1j))
    assert scene.map.moving.last_pair(scene.observe("lidar"))
    scene.map.lose("lidar", scene.pose)
    assert not scene.map.moving.last_pair(scene.observe("lidar"))


def test_a_carried_robot_keeps_only_what_is_in_view():
    scene = Scene()
    scene.see("depth", obstacle(0.5), times=2)
    scene.know("sonar", -0.5)
    scene.map.release_by_verdict(verdict(scene))
    scene.map.forget()
    assert (scene.found(), scene.confirmed(), scene.remembered()) == ({0.5}, set(), set())
    assert not (scene.is_floor(0.3) or scene.map.releases)


@pytest.mark.parametrize(
    ("sensor", "finding", "travelled", "left"),
    [
        ("sonar", Finding.OBSTACLE, 1.99, {0.99, -1.01}),
        ("sonar", Finding.OBSTACLE, 2.01, set()),
        ("camera", Finding.DROP, 2.01, set()),
        ("cliff", Finding.DROP, 1.99, {0.99, -1.01}),
        ("cliff", Finding.DROP, 50.0, {0.99}),
    ],
)
def test_memory_fades_with_travel_but_for_measured_drops_within_a_metre(
    sensor, finding, travelled, left
):
    scene = Scene()
    scene.know(sensor, 0.99, -1.01, finding=finding)
    scene.know(sensor, 2j, stage=Stage.FOUND)
    for each in (travelled - 0.03, travelled):
        scene.map.fade(pose(travelled=each), 2.0)
    assert (scene.remembered(), scene.found()) == (left, {2j})


def test_after_a_stall_older_knowledge_lies_where_it_did_from_the_robot():
    scene = Scene()
    scene.know("sonar", 0.5)
    scene.see("depth", free(0.4))
    scene.go(1j, math.pi / 2)
    scene.know("sonar", 2.0)
    scene.map.move(START, scene.pose)
    assert scene.remembered() == {1.5j, 2.0}
    assert scene.is_floor(1.3j)


def test_a_robot_that_may_be_at_several_poses_puts_each_hazard_wherever_it_can_be():
    scene = Scene()
    scene.see("depth", obstacle(0.9), times=2)
    scene.know("cliff", 0.5, finding=Finding.DROP)
    possible = [pose(0.1), pose(0.34), pose(0.45, math.pi / 2), pose(0.0, -math.pi / 2)]
    scene.map.blur(scene.pose, possible, scene.body)
    assert scene.remembered() == {0.4, 0.16, -0.15j, 0.5j}  # the third is no nearer than the rim
    assert (scene.found(), scene.confirmed()) == ({0.9}, set())
    assert not scene.is_floor(0.3)


@pytest.mark.parametrize(
    ("sensor", "stage", "room", "is_freed"),
    [
        ("sonar", Stage.REMEMBERED, 0.29, True),
        ("sonar", Stage.REMEMBERED, 0.31, False),
        ("sonar", Stage.FOUND, 0.1, False),
        ("camera", Stage.FOUND, 0.99, True),
        ("camera", Stage.FOUND, 1.01, False),
    ],
)
def test_a_release_frees_a_near_memory_or_an_opinion_and_no_measurement(
    sensor, stage, room, is_freed
):
    scene = Scene()
    scene.know(sensor, STOPS_AT + room, stage=stage)
    assert release(scene) is is_freed
    assert bool(scene.map.hazards) != is_freed


@pytest.mark.parametrize(
    ("sensor", "finding", "names_drop", "is_freed"),
    [
        ("camera", Finding.DROP, False, False),
        ("camera", Finding.DROP, True, True),
        ("depth", Finding.UNKNOWN, False, False),
        ("depth", Finding.UNKNOWN, True, True),
        ("depth", Finding.DROP, True, False),
    ],
)
def test_a_drop_is_freed_only_if_it_is_named_and_was_not_measured(
    sensor, finding, names_drop, is_freed
):
    scene = Scene()
    scene.know(sensor, 0.4, finding=finding)
    assert release(scene, drop=names_drop) is is_freed
    assert bool(scene.map.hazards) != is_freed


def test_a_release_forgets_the_whole_of_the_first_thing_and_nothing_else():
    scene = Scene()
    scene.know("sonar", 0.3, 0.37, 0.52, 0.54, -0.3)
    scene.know("cliff", 0.45, finding=Finding.DROP)
    assert release(scene)
    assert scene.remembered() == {0.54, -0.3, 0.45}


@pytest.mark.parametrize(("behind", "is_freed"), [(0.07, True), (0.09, False)])
def test_a_release_does_not_reach_past_a_measured_obstacle(behind, is_freed):
    scene = Scene()
    scene.know("lidar", 0.4, stage=Stage.FOUND)
    scene.know("camera", 0.4 + behind, stage=Stage.FOUND)
    assert release(scene) is is_freed


@pytest.mark.parametrize(("known", "left"), [((0.4, -0.4), {0.4}), ((0.4, 0.4j), {0.4j})])
def test_a_release_looks_along_the_way_and_failing_that_straight_ahead(known, left):
    scene = Scene()
    scene.know("sonar", *known)
    assert release(scene, Velocity(-0.3))
    assert scene.remembered() == left


def test_released_ground_stays_released_until_the_release_ends():
    scene = Scene()
    scene.know("camera", 0.5, stage=Stage.FOUND)
    assert not scene.map.is_released(scene.now, scene.pose, 0.2)
    release(scene)
    assert unreleased(scene, 0.5, 1.5) == {1.5}
    assert scene.map.is_released(scene.now, scene.pose, 0.2)
    assert not scene.map.is_released(scene.now, pose(-0.5), 0.2)
    scene.go(-1.1)
    scene.go(0.0)
    assert unreleased(scene, 0.5) == {0.5}
    assert not scene.map.is_released(scene.now, scene.pose, 0.2)


def test_only_the_last_ten_releases_are_kept():
    scene = Scene()
    for lane in range(11):
        scene.tracker.pose = pose(lane * 1j)
        scene.know("camera", 0.5 + lane * 1j, stage=Stage.FOUND)
        release(scene)
    assert unreleased(scene, *(0.5 + lane * 1j for lane in range(11))) == {0.5}


def test_a_verdicts_release_replaces_the_last_verdicts_and_not_the_operators():
    scene = Scene()
    scene.know("camera", 0.5, stage=Stage.FOUND)
    release(scene)
    scene.map.release_by_verdict(verdict(scene, math.pi / 2))
    assert unreleased(scene, 0.5, 0.5j, -0.5j) == {-0.5j}
    scene.map.release_by_verdict(verdict(scene, -math.pi / 2))
    assert unreleased(scene, 0.5, 0.5j, -0.5j) == {0.5j}
    scene.map.release_by_verdict(None)
    assert unreleased(scene, 0.5, 0.5j, -0.5j) == {0.5j, -0.5j}
