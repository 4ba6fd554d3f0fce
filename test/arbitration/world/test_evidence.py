import cmath
import math

import numpy as np
import pytest
from support.scene import START, Scene, drop, fixed, free, obstacle, pose, settings_of, unknown

from system1_agent.arbitration.world.geometry import along_arc
from system1_agent.arbitration.world.verdict_release import VerdictRelease
from system1_agent.arbitration.world.zones import Placement
from system1_agent.vocabulary import Finding, Odometry, Pose, Sense, Status, Velocity

AHEAD, BACK, REST = Velocity(0.3), Velocity(-0.3), Velocity()
FLOOR = free(1.0, 1.0, near=0.3)
NO_FLOOR = [drop(0.0, near=0.3, bearing=each) for each in (-0.3, -0.1, 0.1, 0.3)]


def odometry(scene, x=0.0, velocity=REST):
    scene.evidence.take_odometry(Odometry(scene.now, Pose(x), velocity))


def place_zone(scene, exit_at=5.0):
    placement = Placement(scene.now, START, START, fixed(0.5), [0.0], fixed(exit_at))
    scene.evidence.zones.placements = [placement]
    return placement


def test_a_sound_judgment_is_taken_and_shows_that_the_sensor_works():
    scene = Scene("sonar")
    assert not scene.evidence.sensors["sonar"].has_worked
    judgment = scene.judgment("sonar", obstacle(0.5))
    assert scene.evidence.take(judgment) == judgment
    assert scene.evidence.sensors["sonar"].has_worked
    assert scene.found() == {0.5}


@pytest.mark.parametrize(
    ("sensor", "fields"),
    [("lidar", {}), ("sonar", {"captured": 99.0}), ("sonar", {"status": Status.BROKEN})],
)
def test_a_judgment_that_is_a_strangers_or_stale_or_broken_is_not_used(sensor, fields):
    scene = Scene("sonar")
    assert scene.evidence.take(Scene().judgment(sensor, obstacle(0.5), **fields)) is None
    assert not (scene.found() or scene.evidence.sensors["sonar"].has_worked)


def test_a_sensor_that_is_set_to_advise_leaves_the_map():
    scene = Scene("sonar")
    scene.take("sonar", obstacle(0.5))
    scene.evidence.configure(settings_of("sonar", sensors={"sonar": {"authority": "advise"}}))
    assert scene.take("sonar", obstacle(0.5))
    scene.evidence.refresh()
    assert not (scene.found() or scene.evidence.valid(Sense.RANGE))


@pytest.mark.parametrize(
    ("sensor", "within", "beyond"), [("sonar", 1.75, 1.77), ("lidar", 2.14, 2.16)]
)
def test_the_map_reaches_past_the_longest_stop_and_a_lidars_as_far_as_memory(
    sensor, within, beyond
):
    """At 0.65 m/s the robot stops in 0.31 m. Add its radius, the margin and 1.2 m to steer in."""
    scene = Scene()
    scene.take(sensor, obstacle(within), obstacle(beyond))
    assert scene.found() == {within}


@pytest.mark.parametrize(
    ("sensor", "before", "sectors", "is_echo"),
    [
        ("sonar", [], [obstacle(0.5, confidence=0.8)], True),
        ("own", [], [free(2.0)], True),
        ("own", [], [obstacle(0.5, confidence=0.79)], False),
        ("own", [], [obstacle(0.5), obstacle(0.5j)], False),
        ("own", [], [obstacle(0.5), unknown(0.5j)], False),
        ("own", [], [drop(0.5)], False),
        ("own", [drop(0.5)] * 2, [free(2.0)], False),
        ("cliff", [], [free(0.5)], False),
    ],
)
def test_any_rangers_one_sure_beam_is_followed_as_an_echo(sensor, before, sectors, is_echo):
    scene = Scene()
    for each in before:
        scene.take(sensor, each)
    scene.take(sensor, *sectors)
    assert (sensor in scene.map.echoes.tracks) == is_echo


@pytest.mark.parametrize("has_odometry", [True, False])
def test_free_ground_is_trusted_to_its_end_only_with_odometry(has_odometry):
    scene = Scene()
    scene.take("sonar2", free(1.1, 0.5, bearing=0.25))
    scene.tracker.pose = pose(travelled=0.5)
    if has_odometry:
        odometry(scene)
    scene.take("sonar", obstacle(1.0, 0.5))
    assert any(each.imag > 0 for each in scene.found()) != has_odometry


@pytest.mark.parametrize(
    ("sectors", "status", "floor_stays", "found"),
    [
        ([], Status.CANNOT_TELL, False, set()),
        ([], Status.BROKEN, False, {0.5j}),  # until the next refresh
        ([], Status.OK, True, set()),
        ([obstacle(0.6j)], Status.CANNOT_TELL, True, {0.6j}),
    ],
)
def test_the_last_floor_of_a_sensor_that_shows_nothing_is_doubted(
    sectors, status, floor_stays, found
):
    scene = Scene()
    scene.take("depth", FLOOR, obstacle(0.5j))
    scene.evidence.refresh()
    scene.take("depth", *sectors, status=status)
    assert scene.found() == found
    scene.evidence.refresh()
    assert scene.is_floor(0.5) == floor_stays


@pytest.mark.parametrize(
    ("sensor", "sectors", "label", "infers", "forgets"),
    [
        ("imu", [], "lifted", True, True),
        ("imu", [], "lifted", False, False),
        ("imu", [], "tilt", True, False),
        ("base", [free(0.0)], "lifted", False, True),
        ("base", [free(0.0), drop(0.0)], "lifted", True, False),  # a wheel hangs over an edge
        ("camera", [free(1.0)], "lifted", True, False),
    ],
)
def test_a_robot_that_is_lifted_forgets_its_hazards_and_zones(
    sensor, sectors, label, infers, forgets
):
    scene = Scene(inferences={"lifting": infers})
    scene.know("sonar", -0.5)
    place_zone(scene)
    scene.take(sensor, *sectors, label=label)
    assert (not scene.remembered(), not scene.evidence.zones.placements) == (forgets, forgets)


@pytest.mark.parametrize(
    ("label", "taken"), [("lifted", ("steady", "")), ("tilt", ("tilt", "why"))]
)
def test_an_imu_that_may_not_infer_lifting_says_steady_instead(label, taken):
    judgment = Scene(inferences={"lifting": False}).take("imu", label=label, reason="why")
    assert (judgment.label, judgment.reason) == taken


def test_a_bump_is_felt_no_longer_in_the_air():
    scene = Scene()
    scene.take("base", obstacle(0.0))
    scene.take("base", label="lifted")
    assert not scene.map.hazards


@pytest.mark.parametrize(("captured", "counts"), [(100.09, False), (100.11, True)])
def test_a_late_view_from_the_air_shows_no_floor(captured, counts):
    scene = Scene()
    scene.take("imu", label="lifted", captured=100.1)
    scene.take("base", label="lifted", captured=100.05)
    scene.take("depth", FLOOR, captured=captured)
    assert scene.is_floor(0.5) == counts


@pytest.mark.parametrize(
    ("view", "seconds", "forgets"),
    [(NO_FLOOR, 0.29, False), (NO_FLOOR, 0.31, True), ([FLOOR], 0.35, False)],
)
def test_a_robot_whose_floor_vanishes_for_longer_than_a_bump_was_lifted(view, seconds, forgets):
    scene = Scene()
    scene.know("sonar", -0.5)
    scene.take("depth", FLOOR)
    scene.take("depth", *view)
    for _ in range(2):
        scene.take("depth", *view, obstacle(0.9j), after=seconds / 2)
    assert scene.remembered() == (set() if forgets else {-0.5})
    assert scene.confirmed() == ({0.9j} if view == [FLOOR] else set())


def test_a_robot_remembers_no_drop_however_long_it_is_carried():
    scene = Scene()
    scene.take("depth", FLOOR)
    for _ in range(10):
        scene.take("depth", *NO_FLOOR, after=0.2)
        assert not scene.confirmed() | scene.remembered()


def test_a_robot_that_faces_a_drop_from_its_start_was_not_lifted():
    scene = Scene()
    scene.know("sonar", -0.5)
    for _ in range(3):
        scene.take("depth", *NO_FLOOR, after=0.2)
    assert scene.remembered("sonar") == {-0.5}
    assert len(scene.remembered("depth")) == len(NO_FLOOR)


@pytest.mark.parametrize(("seconds", "counts"), [(0.29, False), (0.31, True)])
def test_floor_counts_again_once_the_robot_has_had_time_to_be_put_down(seconds, counts):
    scene = Scene()
    scene.take("depth", FLOOR)
    for _ in range(3):
        scene.take("depth", *NO_FLOOR, after=0.2)
    scene.take("depth", FLOOR, after=seconds)
    assert scene.is_floor(0.5) == counts


def test_a_gyroscope_turns_a_robot_without_odometry():
    scene = Scene()
    for rate in (None, -1.0, -1.0):
        scene.evidence.advance(scene.now + 0.1, Velocity())
        scene.take("imu", turn_rate=rate, after=0.0)
    assert scene.pose.yaw == pytest.approx(START.yaw - 0.1)


def room(turned):
    """A scan from the middle of a room of 2 by 3 m."""
    bearings = [math.radians(each) for each in range(1, 360, 3)]
    walls = (max(abs(math.cos(b + turned)), abs(math.sin(b + turned)) / 1.5) for b in bearings)
    return [obstacle(1 / wall, bearing=b) for b, wall in zip(bearings, walls, strict=True)]


@pytest.mark.parametrize(
    ("sensor", "sent", "has_odometry", "unchanged_for", "is_matched"),
    [
        ("lidar", Velocity(0.02), False, 0.0, True),
        ("lidar", Velocity(), False, 0.0, False),
        ("lidar", Velocity(0.02), True, 0.0, False),
        ("lidar", Velocity(0.02), False, 0.01, False),
        ("depth", Velocity(0.02), False, 0.0, False),
    ],
)
def test_a_lidar_mends_the_dead_reckoning_of_a_moving_robot(
    sensor, sent, has_odometry, unchanged_for, is_matched
):
    scene = Scene()
    if has_odometry:
        odometry(scene, velocity=sent)
    scene.take(sensor, *room(0.0), after=0.0)
    scene.evidence.advance(scene.now + 0.1, sent)
    scene.take(sensor, *room(0.05), after=0.0, unchanged_for=unchanged_for)
    poses = scene.pose, scene.evidence.sensors[sensor].pose, scene.map.hazards[0].pose
    turned = [each.yaw - START.yaw for each in poses]
    assert turned == pytest.approx([0.05 * is_matched] * 3, abs=0.01)


@pytest.mark.parametrize("infers", [True, False])
def test_odometry_that_shows_no_motion_is_set_aside_unless_that_is_switched_off(infers):
    scene = Scene(inferences={"wrong_odometry": infers})
    for _ in range(8):
        odometry(scene)
        scene.evidence.advance(scene.now + 0.1, AHEAD)
    assert scene.tracker.measured != infers


@pytest.mark.parametrize("step", [odometry, lambda s: s.evidence.advance(s.now, Velocity())])
def test_the_map_follows_the_trackers_corrections_in_their_order(step):
    scene = Scene()
    scene.know("sonar", 0.5)
    scene.tracker.corrections += [(START, pose(0.1)), (START, pose(yaw=math.pi / 2))]
    step(scene)
    assert scene.remembered() == {0.6j}


def stalled(*, has_odometry):
    """For a second, at 0.3 m/s toward a thing 0.8 m ahead."""
    scene = Scene()
    scene.take("sonar", obstacle(0.8))
    scene.take("sonar", obstacle(0.8), valid_for=3.0)
    if has_odometry:
        odometry(scene, velocity=AHEAD)
    scene.evidence.advance(scene.now + 1.0, AHEAD)
    return scene


def test_after_a_stall_without_odometry_a_hazard_is_wherever_it_can_be():
    scene = stalled(has_odometry=False)
    ahead = [each.real for each in scene.remembered()]
    assert (min(ahead), max(ahead), scene.found()) == (0.5, 0.8, set())
    assert scene.evidence.sensors["sonar"].fault(scene.now)
    assert scene.take("sonar", obstacle(0.6))


def test_after_a_stall_only_what_is_felt_counts_until_odometry_tells_where_the_robot_is():
    scene = stalled(has_odometry=True)
    assert not scene.take("sonar", obstacle(0.6), after=0.0)
    assert scene.take("bumper", free(0.0), after=0.0)
    odometry(scene, 0.2, AHEAD)
    assert scene.remembered() == {0.8}
    assert scene.take("sonar", obstacle(0.6), after=0.0)


def test_a_clock_that_goes_back_ends_views_and_verdicts_and_keeps_the_hazards():
    scene = Scene()
    scene.take("imu", label="lifted")
    for _ in range(2):
        scene.take("depth", FLOOR, obstacle(0.5j))
    scene.map.release_by_verdict(VerdictRelease.of(scene.judgment("camera", FLOOR), START, 1.0))
    scene.evidence.rewind(5.0)
    assert (scene.now, scene.found(), scene.remembered()) == (5.0, set(), {0.5j})
    assert set(scene.map.ground.wedges(["depth"]).captured) == {5.0}
    assert not scene.map.releases
    assert scene.take("depth", obstacle(0.7), valid_for=0.1)
    assert scene.evidence.sensors["imu"].judgment is None
    assert (scene.found(), scene.remembered()) == ({0.7}, {0.5j})


def test_a_sensor_that_falls_silent_has_failed_until_it_speaks_again():
    scene = Scene("sonar", "cliff")
    evidence, sonar = scene.evidence, scene.evidence.sensors["sonar"]
    scene.take("sonar", obstacle(0.5))
    judgment = scene.take("sonar", obstacle(0.5))
    evidence.refresh()
    assert (evidence.valid(Sense.RANGE), evidence.valid(Sense.FLOOR)) == ([(sonar, judgment)], [])
    assert list(evidence.faults) == ["cliff"]
    for now in (101.0, 102.0):
        scene.tracker.now = now
        evidence.refresh()
    assert "silent" in evidence.faults["sonar"]
    assert (sonar.failed_since, evidence.valid(Sense.RANGE)) == (101.0, [])
    assert (scene.found(), scene.remembered()) == (set(), {0.5})
    scene.take("sonar", obstacle(0.5))
    evidence.refresh()
    assert list(evidence.faults) == ["cliff"]


def test_a_sensor_that_works_and_fails_again_within_one_step_leaves_no_view():
    scene = Scene("lidar")
    scene.evidence.refresh()
    scene.take("lidar", free(2.0), obstacle(0.5j))
    scene.take("lidar", status=Status.BROKEN)
    scene.evidence.refresh()
    assert not (scene.found() or scene.map.ground.sensors(Sense.RANGE))


def test_a_refresh_lets_hazards_fade_and_closes_a_zone_that_the_robot_has_left():
    scene = Scene(memory={"distance": 1.0})
    scene.know("sonar", -0.5)
    zone = place_zone(scene, exit_at=1.1)
    scene.go(1.1)
    scene.evidence.refresh()
    assert not (scene.remembered() or len(zone.exits))


@pytest.mark.parametrize(
    ("sensors", "expected"),
    [(["cliff"], True), (["bumper", "base"], True), (["bumper", "depth"], False), ([], False)],
)
def test_only_a_working_cliff_sensor_or_base_finds_drops_nearby(sensors, expected):
    scene = Scene()
    for each in sensors:
        scene.take(each, free(0.4))
    scene.evidence.refresh()
    assert scene.evidence.finds_drops_nearby is expected


def test_each_sensor_gives_an_account_of_itself():
    scene = Scene("sonar", "imu")
    scene.take("sonar", obstacle(0.5), reason="0.50 m")
    assert scene.evidence.lines() == ("sonar: 0.50 m", "imu: nothing has come from imu yet")


@pytest.mark.parametrize(("names_drop", "answer"), [(True, "harmless"), (False, "nothing")])
def test_a_release_says_whether_it_freed_anything(names_drop, answer):
    scene = Scene()
    scene.know("camera", 0.5, finding=Finding.DROP)
    assert answer in scene.evidence.release(AHEAD, drop=names_drop)


def came_along(length, direction=0.0, curvature=0.0):
    """The robot is at the start, and has come there along that arc."""
    scene = Scene()
    for spot in along_arc(np.linspace(-length, 0.0, 21), curvature):
        scene.go(spot * cmath.rect(1, direction))
        scene.evidence.refresh()
    return scene


@pytest.mark.parametrize(
    ("direction", "curvature", "way", "far"),
    [
        (0.0, 0.0, BACK, 0.5),
        (0.0, 0.0, AHEAD, 0.0),
        (math.pi / 2, 0.0, Velocity(0.0, -0.3), 0.5),
        (0.0, 2.0, Velocity(-0.3, 0.0, -0.6), 0.5),
        (0.0, 2.0, Velocity(-0.3, 0.0, 0.6), 0.1),
    ],
)
def test_the_ground_counts_as_crossed_back_along_the_way_that_it_came(
    direction, curvature, way, far
):
    scene = came_along(0.51, direction, curvature)
    assert scene.evidence.crossed(way, 2.0) == pytest.approx(far, abs=0.005)


def test_crossed_ground_is_followed_only_just_past_the_distance_that_is_asked_for():
    assert 0.31 <= came_along(1.0).evidence.crossed(BACK, 0.31) <= 0.35


@pytest.mark.parametrize(("seconds", "least", "most"), [(59.5, 0.92, 0.97), (60.5, 0.0, 0.0)])
def test_it_backs_up_by_itself_under_a_metre_over_the_last_minutes_trail(seconds, least, most):
    scene = came_along(1.5)
    scene.tracker.now += seconds
    assert least <= scene.evidence.crossed_behind() <= most


BOX = {"footprint": [0.2, 0.12, -0.2, 0.12, -0.2, -0.12, 0.2, -0.12]}


@pytest.mark.parametrize(
    ("robot", "seen", "way", "far"),
    [
        # The wheels are 0.1 m ahead and to each side. They leave this floor after 0.51 m, and the
        # robot keeps 4 cm in hand.
        ({}, free(0.61, 3.0), AHEAD, 0.46),
        ({}, free(0.61j, 3.0), Velocity(0.0, 0.3), 0.46),
        ({}, free(0.62, 6.0), Velocity(0.3, 0.0, 0.6), 0.46),
        ({}, free(0.61, 3.0), BACK, 0.0),
        ({}, free(0.61, 1.4), AHEAD, 0.46),
        ({}, free(0.61, 1.2), AHEAD, 0.0),  # the wheels run more than 2 cm beside it
        ({}, free(0.61, 1.5, bearing=0.75), AHEAD, 0.0),
        ({}, free(0.61, 1.5, bearing=-0.75), AHEAD, 0.0),
        (BOX, free(0.595, 1.3), AHEAD, 0.46),
    ],
)
def test_floor_that_was_seen_counts_if_it_lies_under_both_wheels(robot, seen, way, far):
    scene = Scene(robot=robot)
    scene.see("depth", seen)
    assert scene.evidence.crossed(way, 1.0, or_seen=True) == pytest.approx(far)
    assert scene.evidence.crossed(way, 1.0) == 0.0
