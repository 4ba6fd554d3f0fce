import cmath
import math

import pytest
from support.scene import Scene, drop, free, obstacle, rounded

from system1_agent.vocabulary import Finding, Sense, Velocity


def test_a_judgment_replaces_what_that_sensor_found_before():
    scene = Scene()
    scene.see("lidar", obstacle(0.5))
    scene.see("lidar2", obstacle(0.6))
    scene.see("lidar", obstacle(0.7j))
    assert scene.found() == {0.6, 0.7j}


def test_what_is_released_is_not_found_again():
    scene = Scene()
    scene.see("camera", obstacle(0.5))
    scene.evidence.release(Velocity(0.3), drop=False)
    scene.see("camera", obstacle(0.5), obstacle(1.5))
    assert scene.found() == {1.5}


@pytest.mark.parametrize(
    ("first", "second", "remembered"),
    [
        (obstacle(0.5), obstacle(0.61), {0.61}),
        (obstacle(0.5), obstacle(0.63), set()),
        (free(2.0), obstacle(0.5), set()),
        (obstacle(0.5, confidence=0.8), obstacle(0.5, confidence=0.8), {0.5}),
        (obstacle(0.5, confidence=0.79), obstacle(0.5), set()),
        (obstacle(0.5), obstacle(0.5, confidence=0.79), set()),
    ],
)
def test_a_hazard_that_was_sure_twice_running_is_remembered_out_of_view(first, second, remembered):
    scene = Scene()
    scene.see("lidar", first)
    scene.see("lidar", second)
    scene.go(yaw=1.0)
    scene.see("lidar", free(2.0))
    assert scene.remembered() == remembered


@pytest.mark.parametrize(
    ("at", "turned", "is_remembered"),
    [
        (0.3, 0.0, False),
        (0.31, 0.003, False),
        (0.31, 0.004, True),
        (0.33, 0.1, True),
        (0.35, 0.1, False),
    ],
)
def test_a_pictures_lowest_4_cm_are_out_of_view_once_the_robot_moves(at, turned, is_remembered):
    scene = Scene()
    scene.see("camera", obstacle(at, near=0.3), times=2)
    scene.go(yaw=turned)
    scene.see("camera", free(1.0, 1.0, near=0.3))
    assert bool(scene.remembered()) == is_remembered


def test_a_hazard_that_has_gone_from_the_view_is_not_remembered():
    scene = Scene()
    scene.see("lidar", obstacle(0.5), times=2)
    scene.see("lidar", free(2.0))
    assert not scene.map.hazards


@pytest.mark.parametrize(
    ("sensor", "sector", "is_kept"),
    [
        ("lidar", obstacle(0.84), True),
        ("lidar", obstacle(0.86), False),
        ("lidar", obstacle(1.04, near=0.2), True),
        ("lidar", obstacle(1.06, near=0.2), False),
        ("depth", obstacle(1.29, near=0.3), True),
        ("depth", obstacle(1.31, near=0.3), False),
        ("depth", drop(2.5), True),
        ("camera", obstacle(2.5), True),
    ],
)
def test_a_measured_obstacle_is_worth_remembering_only_near_the_blind_zone(sensor, sector, is_kept):
    scene = Scene()
    scene.see(sensor, sector, times=2)
    assert bool(scene.confirmed()) == is_kept


@pytest.mark.parametrize(
    ("sector", "cleared", "kept"),
    [
        (free(1.0), 0.95, 0.97),
        (obstacle(1.0), 1.03, 1.05),
        (obstacle(1.0, confidence=0.79), 0.95, 0.97),
        (free(1.0, near=0.3), 0.35, 0.33),
        (free(1.0, near=0.06), 0.11, 0.09),
        (free(1.0, near=0.05), 0.01, -0.01),  # its judge takes care of so small a blind zone
        (free(1.0, width=0.0), 0.5 + 0.004j, 0.5 - 0.006j),
    ],
)
def test_a_memory_is_cleared_where_the_sensor_would_surely_have_seen_it(sector, cleared, kept):
    scene = Scene()
    scene.know("lidar", cleared, kept)
    scene.see("lidar", sector)
    assert scene.remembered() == {kept}


@pytest.mark.parametrize(
    ("finder", "looker", "height", "clears"),
    [
        ("lidar", "lidar", 0.5, True),
        ("lidar", "lidar2", 0.079, True),
        ("lidar", "lidar2", 0.081, False),
        ("lidar", "lidar2", 0.021, True),
        ("lidar", "lidar2", 0.019, False),
        ("sonar", "lidar", 0.05, False),
        ("cliff", "sonar", 0.16, False),
        ("camera", "camera2", 0.3, True),
        ("own", "own", 0.0, True),
        ("own", "own2", 0.0, False),
        ("detector", "detector", 0.2, False),
    ],
)
def test_only_a_sensor_that_could_have_found_a_hazard_clears_it(finder, looker, height, clears):
    scene = Scene()
    scene.know(finder, 0.5)
    scene.see(looker, free(2.0), z=height)
    assert bool(scene.remembered()) != clears


def test_an_echo_that_may_be_false_changes_no_memory():
    scene = Scene()
    scene.take("sonar", obstacle(0.6))
    scene.take("sonar", obstacle(0.6))
    scene.know("sonar", 0.3)
    scene.take("sonar", obstacle(2.0, confidence=0.6))
    assert (scene.confirmed(), scene.remembered()) == ({0.6}, {0.3})


@pytest.mark.parametrize(
    ("sensor", "shows"), [("lidar", True), ("bumper", False), ("detector", False)]
)
def test_a_bumper_and_a_detector_show_no_ground(sensor, shows):
    scene = Scene()
    scene.see(sensor, free(1.0))
    assert len(scene.map.ground.sensors(*Sense)) == shows


PATCHES = [free(3.0, 0.4, bearing=each) for each in (2.5, 0.2, -2.0, -0.2)]
NEARLY_ALL_ROUND = [
    free(3.0, math.pi - 0.1, bearing=each * (math.pi - 0.1) / 2) for each in (1, -1)
]


@pytest.mark.parametrize(
    ("scan", "in_view", "masked"),
    [
        (PATCHES, 0.404, 0.406),
        (PATCHES, -0.39, -0.41),
        (PATCHES, -1.81, -1.79),
        (PATCHES, -2.19, -2.21),
        (PATCHES, 2.69, 2.71),
        (NEARLY_ALL_ROUND, 3.0, 3.1),
    ],
)
def test_a_far_wall_is_remembered_where_a_lidar_no_longer_looks(scan, in_view, masked):
    scene = Scene()
    doubt = obstacle(2.5, confidence=0.6, bearing=masked)
    scene.see("lidar", obstacle(2.0, bearing=in_view), obstacle(2.0, bearing=masked), doubt)
    scene.see("lidar", *scan)
    assert scene.remembered() == rounded(cmath.rect(2.0, masked))


@pytest.mark.parametrize(
    ("at", "scans", "is_kept"), [(0.84, 1, False), (0.84, 2, True), (0.86, 1, True)]
)
def test_one_near_return_is_not_remembered_where_a_lidar_no_longer_looks(at, scans, is_kept):
    scene = Scene()
    for _ in range(scans):
        scene.see("lidar", obstacle(at, bearing=1.0))
    scene.see("lidar", *PATCHES)
    assert bool(scene.remembered()) == is_kept


@pytest.mark.parametrize(
    ("known", "kept"),
    [
        ((0.5 + 0.11j, 0.5 - 0.13j), {0.5 - 0.13j}),
        ((0.5 + 0.05j, 0.5 + 0.15j, 0.5 + 0.33j), {0.5 + 0.15j, 0.5 + 0.33j}),
        # These go on, so they are edges.
        ((0.5 + 0.019j, 0.5 + 0.021j, 0.5 + 0.17j), {0.5 + 0.021j, 0.5 + 0.17j}),
        ((0.5 + 0.05j, 0.5 + 0.31j), {0.5 + 0.05j, 0.5 + 0.31j}),
    ],
)
def test_floor_under_a_cliff_sensor_clears_a_black_spot_but_little_of_an_edge(known, kept):
    scene = Scene()
    scene.know("cliff", *known, finding=Finding.DROP)
    scene.see("cliff", free(0.5, 0.4, near=0.5))
    assert scene.remembered() == kept


def test_a_drop_under_a_cliff_sensor_clears_nothing():
    scene = Scene()
    scene.know("cliff", 0.5, finding=Finding.DROP)
    scene.see("cliff", drop(0.5, near=0.5))
    assert scene.remembered() == {0.5}


@pytest.mark.parametrize(("cleared", "kept"), [(0.25, 0.23), (0.95, 0.97)])
def test_a_judge_that_sees_a_stretch_of_floor_clears_all_but_its_ends(cleared, kept):
    scene = Scene()
    scene.know("cliff", cleared, kept, finding=Finding.DROP)
    scene.see("cliff", free(1.0, 1.2, near=0.2, bearing=0.5))
    assert scene.remembered() == {kept}
