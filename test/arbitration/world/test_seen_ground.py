import math

import pytest
from support.scene import START, Scene, drop, fixed, free, obstacle, pose, unknown

from system1_agent.vocabulary import Sense

CREEP = 0.08
BEAM = [free(2.0, 0.4)]
VIEW = [free(2.0, 0.2, bearing=each) for each in (-0.05, 0.05)]
FAR_VIEW = [each._replace(near=1.0) for each in VIEW]
FAR_VIEW_WITH_A_HOLE = [FAR_VIEW[0], FAR_VIEW[1]._replace(confidence=0.6)]


def add(scene, sensor, *sectors, **fields):
    """Returns the time of the view."""
    scene.map.ground.add(scene.observe(sensor, *sectors, **fields))
    return scene.now


def kept(scene, sensor):
    """The times of the views."""
    return set(scene.map.ground.wedges([sensor]).captured)


def clear(scene, *spots, within=0.0, after=0.0):
    masks = scene.map.ground.is_clear(fixed(*spots), within, scene.now + after, CREEP)
    faced, shown = (each.tolist() for each in masks)
    names = {(True, True): "clear", (True, False): "blind", (False, False): "unseen"}
    return [names[each] for each in zip(faced, shown, strict=True)]


@pytest.mark.parametrize(
    ("sensor", "sector", "past_the_end"),
    [
        ("sonar", free(1.0), "unseen"),
        ("lidar", obstacle(1.0), "unseen"),
        ("depth", drop(1.0, confidence=0.8), "unseen"),
        ("camera", free(1.0), "unseen"),
        # The rules on doubts and on a camera's hazards have the say here.
        ("camera", obstacle(1.0), "clear"),
        ("lidar", free(1.0, confidence=0.79), "clear"),
    ],
)
def test_the_newest_view_counts_to_10_cm_beyond_the_margin(sensor, sector, past_the_end):
    scene = Scene()
    add(scene, sensor, sector)
    assert clear(scene, 1.19, 1.21, -0.5) == ["clear", past_the_end, "unseen"]


def test_a_blind_zone_is_faced_but_not_shown():
    scene = Scene()
    add(scene, "depth", free(1.0, near=0.3), free(1j))
    assert clear(scene, 0.29, 0.31) == ["blind", "clear"]


def test_a_cliff_sensor_shows_nothing_to_be_clear_of_obstacles():
    scene = Scene()
    add(scene, "cliff", free(1.0))
    assert clear(scene, 0.5) == ["unseen"]


@pytest.mark.parametrize("yaw", [0.0, 1.0])
def test_a_view_need_only_pass_near_a_point(yaw):
    scene = Scene()
    add(scene, "lidar", free(1.0, 0.0))
    scene.go(yaw=yaw)
    add(scene, "lidar", free(1.0, 0.0))
    assert clear(scene, 0.5 + 0.09j, 0.5 - 0.11j, within=0.1) == ["clear", "unseen"]


@pytest.mark.parametrize(("near", "seconds"), [(0.0, 5.0), (0.4, 10.0)])
def test_an_earlier_view_counts_for_5_s_and_the_time_to_creep_through_its_blind_zone(near, seconds):
    scene = Scene()
    add(scene, "sonar", free(1.0, near=near))
    scene.go(yaw=math.pi / 2)
    add(scene, "sonar", free(1.0), after=0.0)
    assert clear(scene, 0.5, 0.5j, after=seconds - 0.1) == ["clear", "clear"]
    assert clear(scene, 0.5, 0.5j, after=seconds + 0.1) == ["unseen", "clear"]


@pytest.mark.parametrize(("beams", "views"), [(1, 30), (5, 10)])
def test_only_the_last_earlier_views_count(beams, views):
    scene, times = Scene(), []
    for number in range(views + 5):
        scene.go(yaw=0.3 * number)
        times.append(add(scene, "lidar", *BEAM * beams, after=0.01))
    recent = scene.map.ground.recent(["lidar"], scene.now, CREEP)
    assert sorted(recent.captured) == sorted(times[-views - 1 :] * beams)


def test_an_older_reading_that_is_repeated_beside_a_doubted_echo_shows_no_ground():
    scene = Scene()
    add(scene, "sonar", free(2.0), obstacle(1j, confidence=0.6))
    assert clear(scene, 0.5, 0.5j) == ["unseen", "clear"]


@pytest.mark.parametrize(
    ("sensor", "sectors", "too_little", "enough"),
    [
        ("sonar", BEAM, (0.039, 0), (0.041, 0)),
        ("sonar", BEAM, (0, 0.039), (0, -0.041)),
        ("sonar", FAR_VIEW[:1], (0.039, 0), (0.041, 0)),
        ("lidar", VIEW, (0.079, 0), (0.081, 0)),
        ("lidar", VIEW, (0, -0.24), (0, 0.26)),
        # Ten views must span a blind zone twice over.
        ("depth", FAR_VIEW, (0.19, 0), (0.21, 0)),
        ("camera", FAR_VIEW_WITH_A_HOLE, (0.19, 0), (0.21, 0)),
        ("depth", FAR_VIEW_WITH_A_HOLE, (0.079, 0), (0.081, 0)),
    ],
)
def test_a_view_is_kept_once_the_robot_has_moved_on(sensor, sectors, too_little, enough):
    for motion in (too_little, enough):
        scene, times = Scene(), []
        for place in [(-0.5, 0), (0, 0), motion]:
            scene.go(*place)
            times.append(add(scene, sensor, *sectors))
        assert (times[1] in kept(scene, sensor)) == (motion == enough)


@pytest.mark.parametrize(
    ("rest", "shift", "is_kept"), [(2.4, 0.01, False), (2.6, 0.01, True), (2.6, 0.0, False)]
)
def test_the_last_view_of_a_rest_is_kept_when_the_robot_sets_off(rest, shift, is_kept):
    scene = Scene()
    for spot in (-0.3, -0.2, -0.1):
        scene.go(spot)
        add(scene, "sonar", *BEAM, after=1.0)
    scene.go(0.0)
    last = add(scene, "sonar", *BEAM, after=rest)
    scene.go(shift)
    add(scene, "sonar", *BEAM)
    assert (last in kept(scene, "sonar")) == is_kept


@pytest.mark.parametrize(
    ("sensor", "shift", "is_kept"),
    [("lidar", 0.0, False), ("lidar", 0.01, True), ("depth", 0, True)],
)
def test_the_first_view_is_kept_on_setting_off_and_a_depth_sensors_at_once(sensor, shift, is_kept):
    scene = Scene()
    first = add(scene, sensor, *VIEW)
    scene.go(shift)
    add(scene, sensor, *VIEW)
    assert (first in kept(scene, sensor)) == is_kept


@pytest.mark.parametrize(
    ("sensor", "travel", "is_kept"),
    [("sonar", 1.59, True), ("sonar", 1.61, False), ("depth", 2.99, True), ("depth", 3.01, False)],
)
def test_views_are_forgotten_with_travel(sensor, travel, is_kept):
    scene = Scene()
    first = add(scene, sensor, *BEAM)
    scene.go(travel)
    add(scene, sensor, *BEAM)
    assert (first in kept(scene, sensor)) == is_kept


def test_a_spinning_robot_keeps_a_thousand_wedges_besides_its_last_two_views():
    scene = Scene()
    for number in range(6):
        scene.go(yaw=number)
        add(scene, "lidar", *BEAM * 300)
    assert len(scene.map.ground.wedges(["lidar"]).origin) == 1600


@pytest.mark.parametrize(
    ("sensor", "sectors", "floor", "no_floor"),
    [
        ("depth", [free(0.8, near=0.3)], 0.31, 0.29),
        ("depth", [drop(0.8, near=0.3)], 0.799, 0.8),
        ("depth", [free(2.0, near=0.3)], 1.09, 1.11),
        ("depth", [free(2.0, near=0.3), unknown(0.6, 0.0)], 0.31, 0.29),
        ("depth", [free(2.0, near=0.3), unknown(0.6, 0.0)], 1.09, 1.11),
        ("cliff", [free(0.45, near=0.45)], 0.40, 0.38),
        ("cliff", [free(0.45, near=0.45), drop(0.45j, near=0.45)], 0.44, 0.44j),
        ("cliff", [drop(0.45, near=0.2)], 0.44, 0.46),
    ],
)
def test_floor_is_where_it_was_measured(sensor, sectors, floor, no_floor):
    scene = Scene()
    add(scene, sensor, *sectors)
    assert scene.is_floor(floor)
    assert not scene.is_floor(no_floor)


@pytest.mark.parametrize("sensor", ["sonar", "lidar", "camera"])
def test_free_ground_need_not_be_floor(sensor):
    scene = Scene()
    add(scene, sensor, free(1.0))
    assert not scene.is_floor(0.5)


def test_a_cloud_shows_floor_from_when_it_first_sees_some():
    scene = Scene()
    add(scene, "depth", free(1.0), sense=Sense.RANGE)
    add(scene, "depth", free(1.0))
    assert scene.is_floor(0.5)


def test_the_trail_is_4_cm_wide_to_each_side_and_knows_its_age():
    ground = Scene().map.ground
    for second, spot in enumerate([pose(0.0), pose(0.019), pose(0.021), pose(0.5, 1.0)]):
        ground.tread(second, spot)
    points = fixed(-0.039, -0.041, 0.06, 0.062, 0.5 + 0.039j)
    assert ground.was_crossed(points).tolist() == [True, False, True, False, True]
    assert ground.was_crossed(points, since=2.5).tolist() == [False] * 4 + [True]


@pytest.mark.parametrize(("turn", "is_filled"), [(0.0, True), (-0.15, True), (0.17, False)])
def test_a_gap_in_the_trail_is_filled_if_the_way_was_all_but_straight(turn, is_filled):
    ground = Scene().map.ground
    ground.tread(0.0, pose())
    ground.tread(1.0, pose(0.5, turn))
    between = fixed(0.1, 0.25 + 0.03j, 0.33 - 0.03j, 0.44)
    assert ground.was_crossed(between).tolist() == [is_filled] * 4
    assert not ground.was_crossed(fixed(-0.05, 0.55, 0.25 + 0.05j)).any()


def test_a_robot_that_stands_does_not_renew_its_trail():
    ground = Scene().map.ground
    ground.tread(0.0, pose())
    ground.tread(9.0, pose(0.019))
    assert not ground.was_crossed(fixed(0.0), since=5.0)


@pytest.mark.parametrize(("sensor", "stays"), [("depth", True), ("cliff", True), ("lidar", False)])
def test_a_failed_sensors_earlier_views_stay_only_if_they_are_of_floor(sensor, stays):
    scene = Scene()
    first = add(scene, sensor, free(1.0))
    scene.go(yaw=math.pi / 2)
    add(scene, sensor, free(1.0))
    for each in (sensor, "imu"):
        scene.map.ground.lose(each)
    assert kept(scene, sensor) == ({first} if stays else set())
    assert clear(scene, 0.5j) == ["unseen"]
    scene.go(0.01, math.pi / 2)
    assert add(scene, sensor, free(1.0)) in kept(scene, sensor)


@pytest.mark.parametrize(("travel", "stays"), [(0.29, False), (0.31, True)])
def test_the_last_30_cm_of_a_false_sensors_views_are_dropped(travel, stays):
    scene = Scene()
    first = add(scene, "depth", *BEAM)
    scene.go(travel)
    add(scene, "depth", *BEAM)
    for each in ("depth", "imu"):
        scene.map.ground.distrust(each, scene.pose)
    assert (first in kept(scene, "depth")) == stays


def test_a_correction_takes_older_ground_along_and_drops_what_was_seen_meanwhile():
    scene = Scene()
    for spot in (0, 1j, 2j):
        scene.go(spot)
        add(scene, "depth", free(0.5))
    scene.map.ground.move(START, pose(-1.0, math.pi / 2))
    floor = [scene.is_floor(each) for each in (-1 + 0.49j, -1 + 0.51j, 0.4, 0.4 + 1j, -2 + 0.4j)]
    assert floor == [True, False, False, False, False]


def test_no_view_lies_in_the_future_after_the_clock_has_gone_back():
    scene = Scene()
    for spot in (0.0, 0.5):
        scene.go(spot)
        add(scene, "sonar", *BEAM)
    scene.map.ground.rewind(3.0)
    assert kept(scene, "sonar") == {3.0}
