import math

import pytest
from support.scene import Scene, drop, free, obstacle, spots

from system1_agent.arbitration.world.hazards import Stage
from system1_agent.vocabulary import Finding

OBSTACLE, DROP = Finding.OBSTACLE, Finding.DROP
PLAIN_FLOOR = free(2.0, 1.0)


def blind_to_drops():
    """But for its camera."""
    return Scene("camera", "lidar")


def rows(scene, stage):
    return [(h.finding, h.confidence, spots(h.points)) for h in scene.map.table.of(stage, "camera")]


@pytest.mark.parametrize(
    ("overruled", "found"), [(0.23, 0.21), (0.99, 1.01), (0.5 + 0.015j, 0.5 - 0.025j)]
)
def test_floor_that_a_depth_sensor_measured_overrules_the_camera(overruled, found):
    scene = Scene()
    scene.see("depth", free(1.0, 0.0, near=0.3))
    scene.see("camera", obstacle(overruled), obstacle(found))
    assert scene.found() == {found}


@pytest.mark.parametrize(("sensor", "seconds"), [("depth", 5.1), ("lidar", 0.1)])
def test_an_old_measurement_or_a_lidars_free_ground_does_not_overrule_it(sensor, seconds):
    scene = Scene()
    scene.see(sensor, free(1.0))
    scene.see("camera", obstacle(0.5), after=seconds)
    assert scene.found() == {0.5}


@pytest.mark.parametrize(
    ("sensor", "known", "seen_at", "is_replaced"),
    [
        ("lidar", {"confidence": 0.8}, 1.87, True),
        ("lidar", {}, 1.79, True),
        ("lidar", {}, 1.78, False),  # at this range the camera errs by up to 21 cm
        ("lidar", {"confidence": 0.79}, 2.0, False),
        ("lidar", {"stage": Stage.REMEMBERED}, 2.0, False),
        ("camera2", {}, 2.0, False),
    ],
)
def test_a_measured_obstacle_takes_the_place_of_the_cameras(sensor, known, seen_at, is_replaced):
    scene = blind_to_drops() if sensor == "lidar" else Scene()
    scene.know(sensor, 2.0, **{"stage": Stage.FOUND, **known})
    scene.see("camera", obstacle(seen_at))
    assert bool(scene.found("camera")) != is_replaced


@pytest.mark.parametrize(("third", "is_wall"), [("cliff", True), ("depth", True), ("sonar", False)])
def test_a_drop_at_a_measured_wall_is_the_wall_only_if_a_sensor_could_measure_a_drop(
    third, is_wall
):
    scene = Scene("camera", "lidar", third)
    scene.know("lidar", 1.0, stage=Stage.FOUND)
    scene.see("camera", drop(1.0))
    assert bool(scene.found("camera")) != is_wall


@pytest.mark.parametrize(
    ("sector", "cleared", "kept"),
    [
        (free(1.0, confidence=0.8), 0.91, 0.93),
        (free(1.0, near=0.3), 0.35, 0.33),
        (free(1.0, 0.1), 0.5 + 0.024j, 0.5 - 0.026j),
        (obstacle(1.0, confidence=0.8), 1.15, 1.17),
        (obstacle(1.0, confidence=0.79), 0.91, 0.93),
        # A hazard that is now more likely floor becomes a doubt.
        (free(1.0, confidence=0.6), 1.03, 1.05),
        (free(1.0, confidence=0.59), 0.91, 0.93),
        (free(0.35, confidence=0.7, near=0.3), 0.38, 0.40),
    ],
)
def test_a_new_look_replaces_earlier_guesses_as_far_as_it_is_sure(sector, cleared, kept):
    scene = Scene()
    scene.know("camera", cleared, kept)
    scene.see("camera", sector)
    assert scene.remembered() == {kept}


def test_a_doubt_at_the_pictures_edge_clears_nothing():
    scene = Scene()
    scene.know("camera", 0.35)
    scene.see("camera", free(0.33, confidence=0.7, near=0.3))
    assert scene.remembered() == {0.35}


@pytest.mark.parametrize(
    ("finder", "finding", "left"),
    [
        ("camera", OBSTACLE, {0.16}),
        ("camera", DROP, {0.14, 0.16}),
        ("sonar", OBSTACLE, {0.14, 0.16}),
    ],
)
def test_an_obstacle_that_only_a_camera_saw_cannot_be_under_the_robot(finder, finding, left):
    scene = Scene()
    scene.know(finder, 0.14, 0.16, finding=finding)
    scene.see("camera", free(1.0, near=0.3))
    assert scene.remembered() == left


@pytest.mark.parametrize(("measured_at", "confirmed"), [(0.65, set()), (0.67, {0.5})])
def test_a_part_of_a_measured_thing_counts_but_is_not_remembered(measured_at, confirmed):
    scene = Scene()
    scene.know("lidar", measured_at, stage=Stage.FOUND)
    scene.see("camera", obstacle(0.5), times=2)
    assert (scene.found("camera"), scene.confirmed()) == ({0.5}, confirmed)


@pytest.mark.parametrize(
    ("ahead", "measured", "confirmed"),
    [
        (obstacle(0.05), (0.99, 0.99j), set()),
        (obstacle(0.06), (0.99, 0.99j), {0.15, 0.15j}),
        (obstacle(0.0), (0.99, 1.01j), {0.15, 0.15j}),
        (drop(0.0), (0.99, 0.99j), {0.15}),
    ],
)
def test_a_measured_wall_that_fills_the_picture_is_not_remembered_at_the_lens(
    ahead, measured, confirmed
):
    scene = Scene()
    scene.know("lidar", *measured, -1.0, stage=Stage.FOUND)
    scene.see("camera", ahead, obstacle(0.0, bearing=math.pi / 2), times=2)
    assert scene.confirmed() == confirmed


@pytest.mark.parametrize(
    ("edge_was_at", "confidence", "confirmed"),
    [(0.61, 0.6, (DROP, 0.6)), (0.63, 0.6, (OBSTACLE, 0.8)), (0.63, 0.9, (OBSTACLE, 0.9))],
)
def test_an_obstacle_that_passes_for_a_drop_once_stays_a_sure_obstacle(
    edge_was_at, confidence, confirmed
):
    scene = blind_to_drops()
    scene.see("camera", obstacle(0.5), drop(edge_was_at))
    scene.see("camera", drop(0.5, confidence=confidence))
    assert rows(scene, Stage.CONFIRMED) == [(*confirmed, {0.5})]


@pytest.mark.parametrize(("other", "confirmed"), [("lidar", {0.5}), ("cliff", set())])
def test_a_likely_drop_is_remembered_if_nothing_else_could_find_it(other, confirmed):
    scene = Scene("camera", other)
    scene.see("camera", drop(0.5, confidence=0.6), obstacle(0.5j, confidence=0.6), times=2)
    assert scene.confirmed() == confirmed


@pytest.mark.parametrize(
    ("other", "seconds", "found"),
    [("lidar", 1.9, {0.5}), ("lidar", 2.1, set()), ("lidar", -2.1, set()), ("cliff", 0.1, set())],
)
def test_a_drop_that_nothing_could_measure_outlasts_2_s_of_plain_floor(other, seconds, found):
    scene = Scene("camera", other)
    scene.see("camera", drop(0.5), obstacle(0.8), times=2)
    scene.see("camera", PLAIN_FLOOR, times=2, after=seconds / 2)
    assert scene.found() == found


@pytest.mark.parametrize(("doubt_at", "found"), [(0.59, {0.5}), (0.61, set())])
def test_a_doubt_at_the_edge_keeps_the_drop_for_another_2_s(doubt_at, found):
    scene = blind_to_drops()
    scene.see("camera", drop(0.5), times=2)
    scene.see("camera", free(doubt_at, confidence=0.6), after=1.5)
    assert scene.found() == {0.5, doubt_at}
    scene.see("camera", PLAIN_FLOOR, after=1.5)
    assert scene.found() == found


def test_an_edge_stays_where_it_was_first_seen_and_is_as_sure_as_the_newest_look():
    scene = blind_to_drops()
    scene.see("camera", drop(0.5), times=2)
    scene.see("camera", drop(0.52, confidence=0.9), drop(0.54, confidence=0.6))
    assert rows(scene, Stage.FOUND) == [(DROP, 0.9, {0.5}), (DROP, 0.6, {0.54})]
