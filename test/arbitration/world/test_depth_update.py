import cmath
from types import SimpleNamespace

import pytest
from support.scene import Scene, drop, fixed, free, obstacle, pose

from system1_agent.arbitration.world.hazards import Stage
from system1_agent.arbitration.world.moving_objects import MovingObject
from system1_agent.vocabulary import Finding, Sense

OBSTACLE, DROP, UNKNOWN = Finding.OBSTACLE, Finding.DROP, Finding.UNKNOWN
BLIND = 0.3  # m, where the floor comes into view
FLOOR = free(2.0, 2.0, near=BLIND)


def floor(start, end, bearing=0.0, width=0.05):
    return free(end, width, near=start, bearing=bearing)


def hole(at):
    """Floor up to there, and then no depth."""
    return free(at, confidence=0.6, near=BLIND)


def thing(at, **fields):
    return obstacle(at, near=BLIND, **fields)


def edge_in_the_blind_zone(bearing=0.0):
    """Only the lower floor shows."""
    return drop(0.0, near=BLIND, bearing=bearing)


def test_floor_without_depth_is_surely_unknown():
    scene = Scene()
    scene.see("depth", hole(0.5), free(1j, confidence=0.8), thing(-1j, confidence=0.6))
    assert [each[2:4] for each in scene.map.hazards] == [(UNKNOWN, 1.0), (OBSTACLE, 0.6)]


@pytest.mark.parametrize(
    ("measured", "behind", "is_glare"),
    [
        ([FLOOR], [floor(0.7, 0.9)], True),
        ([], [floor(0.7, 0.9)], False),
        ([FLOOR], [], False),
        ([FLOOR], [floor(0.7, 0.9, bearing=0.1)], False),
        ([floor(0.55, 0.7)], [floor(0.7, 0.9)], True),
        ([floor(0.57, 1.0)], [floor(0.7, 0.9)], False),
        ([floor(0.3, 0.75)], [floor(0.85, 0.9)], False),
        ([floor(0.3, 0.6)], [floor(0.52, 0.9)], False),
        ([floor(0.3, 0.6), floor(0.64, 1.0)], [floor(0.7, 0.9)], False),
        ([floor(0.3, 1.0, bearing=0.035)], [floor(0.7, 0.9)], True),
        ([floor(0.3, 1.0, bearing=0.055)], [floor(0.7, 0.9)], False),
    ],
)
def test_a_hole_is_glare_if_its_floor_was_measured_and_floor_shows_behind(
    measured, behind, is_glare
):
    scene = Scene()
    scene.map.ground.add(scene.observe("depth", *measured))
    scene.see("depth", hole(0.5), *behind)
    assert scene.found() == (set() if is_glare else {0.5})


@pytest.mark.parametrize(
    ("sensor", "spot", "fields", "is_shadow"),
    [
        ("depth", 0.2, {}, True),
        ("sonar", 0.41, {}, True),
        ("sonar", 0.43, {}, False),
        ("sonar", 0.2 + 0.06j, {}, True),
        ("sonar", 0.2 - 0.07j, {}, False),
        ("sonar", 0.2, {"confidence": 0.79}, False),
        ("depth", 0.2, {"finding": DROP}, False),
        ("camera", 0.2, {}, False),
    ],
)
def test_a_hole_behind_a_near_measured_obstacle_is_its_shadow(sensor, spot, fields, is_shadow):
    scene = Scene()
    scene.know(sensor, spot, -1.0, **fields)
    scene.see("depth", floor(BLIND, 2.0, bearing=-1.0), hole(0.6j), hole(0.6))
    assert scene.found("depth") == ({0.6j} if is_shadow else {0.6j, 0.6})


@pytest.mark.parametrize(
    ("looker", "finder", "finding", "clears"),
    [
        ("depth", "depth", OBSTACLE, True),
        ("depth", "depth2", OBSTACLE, True),
        ("depth", "lidar", OBSTACLE, True),
        ("depth", "camera", OBSTACLE, True),
        ("depth", "sonar", OBSTACLE, False),
        ("depth", "bumper", OBSTACLE, False),
        ("depth", "cliff", DROP, True),
        ("depth", "base", DROP, True),
        # Nobody knows what a user's own sensor sees.
        ("own", "own", OBSTACLE, True),
        ("own", "camera", OBSTACLE, True),
        ("own", "lidar", OBSTACLE, False),
        ("own", "cliff", DROP, False),
    ],
)
def test_it_clears_drops_and_what_light_shows_but_no_glass(looker, finder, finding, clears):
    scene = Scene()
    scene.know(finder, 0.6, finding=finding)
    scene.see(looker, FLOOR, sense=Sense.DEPTH)
    assert bool(scene.remembered()) != clears


@pytest.mark.parametrize(
    ("finder", "finding", "spot", "view", "clears"),
    [
        ("cliff", DROP, 1.09, FLOOR, True),
        ("cliff", DROP, 1.11, FLOOR, False),
        ("depth", UNKNOWN, 1.09, FLOOR, True),
        ("depth", UNKNOWN, 1.11, FLOOR, False),
        ("depth", DROP, 1.5, FLOOR, True),
        ("camera", DROP, 1.5, FLOOR, True),
        ("cliff", DROP, 0.33, floor(BLIND, 0.35), True),
        ("cliff", DROP, 0.33, thing(0.37), True),
        ("cliff", DROP, 0.33, thing(0.35), False),  # its face hides the floor
        ("depth", OBSTACLE, 0.35, FLOOR, True),
        ("depth", OBSTACLE, 0.33, FLOOR, False),
    ],
)
def test_a_hole_or_anothers_measured_drop_is_cleared_only_by_measured_floor(
    finder, finding, spot, view, clears
):
    scene = Scene()
    scene.know(finder, spot, finding=finding)
    scene.see("depth", view)
    assert bool(scene.remembered()) != clears


@pytest.mark.parametrize(
    ("finder", "finding", "spot", "yaw", "view", "is_taken_back"),
    [
        ("depth", DROP, 0.159, 0.003, FLOOR, True),
        ("depth", UNKNOWN, 0.15, 0.0, FLOOR, True),
        ("depth", DROP, 0.15, 0.005, FLOOR, False),
        ("depth", OBSTACLE, 0.15, 0.0, FLOOR, False),
        ("depth2", DROP, 0.15, 0.0, FLOOR, False),
        ("depth", DROP, 0.161, 0.0, FLOOR, False),  # in its lane and off the rim, so it was seen
        ("depth", DROP, 0.2 + 0.10j, 0.0, FLOOR, False),
        ("depth", DROP, 0.2 + 0.12j, 0.0, FLOOR, True),
        ("depth", DROP, 0.2 - 0.12j, 0.0, FLOOR, True),
        ("depth", DROP, 0.15 + 0.009j, 0.0, floor(BLIND, 2.0, width=0.0), True),
        ("depth", DROP, 0.15 + 0.011j, 0.0, floor(BLIND, 2.0, width=0.0), False),
        ("depth", DROP, 0.15, 0.0, floor(0.17, 0.2), True),
        ("depth", DROP, 0.15, 0.0, floor(0.17, 0.18), False),
        ("depth", DROP, 0.15, 0.0, edge_in_the_blind_zone(), False),
    ],
)
def test_an_inferred_edge_is_taken_back_when_floor_shows_from_the_same_spot(
    finder, finding, spot, yaw, view, is_taken_back
):
    scene = Scene()
    scene.know(finder, spot, finding=finding)
    scene.go(yaw=yaw)
    scene.see("depth", view, floor(BLIND, 2.0, bearing=3.0))
    assert bool(scene.remembered()) != is_taken_back


@pytest.mark.parametrize(("earlier", "left"), [(0.003, set()), (0.005, {0.2 + 0.12j})])
def test_an_edge_from_before_the_robot_came_to_rest_is_not_taken_back(earlier, left):
    scene = Scene()
    scene.know("depth", 0.2 + 0.12j, finding=DROP)
    scene.tracker.pose = pose(travelled=earlier)
    scene.know("depth", 0.15, finding=DROP)
    scene.see("depth", FLOOR)
    assert scene.remembered() == left


@pytest.mark.parametrize(
    ("stood", "shift", "then", "remembered"),
    [
        (thing(0.2), 0.003, [FLOOR], set()),
        (thing(0.2), 0.005, [FLOOR], {0.2}),
        (thing(0.2), 0.0, [thing(0.31)], {0.2}),
        (thing(0.2), 0.0, [thing(0.33)], set()),
        (thing(0.2), 0.0, [thing(0.25, confidence=0.6)], set()),
        (thing(0.2), 0.0, [floor(BLIND, 2.0, bearing=1.0)], {0.2}),
        (drop(0.2, near=BLIND), 0.0, [FLOOR], {0.2}),
    ],
)
def test_a_thing_that_vanishes_from_the_blind_zone_of_a_robot_at_rest_has_left(
    stood, shift, then, remembered
):
    scene = Scene()
    scene.see("depth", stood, times=2)
    scene.go(shift)
    scene.see("depth", *then, floor(BLIND, 2.0, bearing=3.0))
    assert scene.remembered() == remembered


@pytest.mark.parametrize(
    ("other", "remembered"), [(0.2 + 0.15j, set()), (0.2 + 0.17j, {0.2 + 0.17j})]
)
def test_a_thing_that_leaves_takes_along_only_its_own_parts(other, remembered):
    scene = Scene()
    scene.see("depth", thing(0.2), thing(other), times=2)
    scene.see("depth", floor(BLIND, 2.0))
    assert scene.remembered() == remembered


def leaves_beside(finder, spot, *, known_since, came_after, finding=OBSTACLE):
    """A thing stands at 0.2 m and leaves. It came after the robot's last `came_after` metres.

    Returns whether the spot, which has been known for `known_since` metres, is cleared with it.
    """
    scene = Scene()
    scene.tracker.pose = pose(travelled=-known_since)
    scene.know(finder, spot, finding=finding)
    scene.tracker.pose = pose(-came_after)
    scene.see("depth", FLOOR, thing(0.9))
    scene.tracker.pose = pose()
    scene.see("depth", thing(0.2), times=2)
    scene.see("depth", FLOOR)
    return not scene.remembered()


@pytest.mark.parametrize(
    ("finder", "spot", "known_since", "came_after", "is_cleared"),
    [
        ("depth", 0.25, 0.5, 0.003, False),  # a toy, and a foot that came while the robot stood
        ("depth", 0.25, 0.5, 0.005, True),  # a box that the robot drove up to
        ("depth", 0.2 + 0.15j, 0.5, 0.05, True),
        ("depth", 0.2 + 0.17j, 0.5, 0.05, False),
        ("lidar", 0.25, 0.5, 0.05, False),
        ("depth", 0.2 + 0.15j, 0.003, 0.0, True),  # the foot's own
        ("depth", 0.2 + 0.15j, 0.005, 0.0, False),
        ("depth", 0.2 + 0.17j, 0.0, 0.0, False),
    ],
)
def test_a_thing_that_leaves_clears_only_the_memory_that_can_be_of_itself(
    finder, spot, known_since, came_after, is_cleared
):
    assert leaves_beside(finder, spot, known_since=known_since, came_after=came_after) == is_cleared


def test_a_thing_that_leaves_clears_no_drop():
    assert not leaves_beside("depth", 0.25, known_since=0.5, came_after=0.05, finding=DROP)


@pytest.mark.parametrize(
    ("first", "driven", "second", "is_ghost"),
    [
        (thing(0.2), 0.05, thing(0.2), True),
        (thing(0.35), 0.05, thing(0.341), True),
        (thing(0.35), 0.05, thing(0.339), False),
        (thing(0.35), 0.01, thing(0.346), True),
        (thing(0.35), 0.01, thing(0.344), False),
        (thing(0.35), 0.005, thing(0.35), True),
        (thing(0.35), 0.003, thing(0.35), False),
        (thing(0.41), 0.05, thing(0.41), True),
        (thing(0.43), 0.05, thing(0.43), False),
        (drop(0.35, near=BLIND), 0.05, drop(0.35, near=BLIND), False),
        *(
            (thing(0.35, bearing=each), 0.05, thing(0.35, bearing=each), abs(each) < 0.85)
            for each in (0.84, -0.84, 0.86, -0.86)  # near the side of the view
        ),
    ],
)
def test_a_near_obstacle_that_rides_along_is_never_remembered(first, driven, second, is_ghost):
    scene = Scene()
    sides = floor(BLIND, 0.31, 0.5, 1.0), floor(BLIND, 0.31, -0.5, 1.0)
    scene.see("depth", *sides, first)
    scene.go(driven)
    scene.see("depth", *sides, second)
    assert scene.confirmed() == (set() if is_ghost else scene.found())


@pytest.mark.parametrize(("known", "is_ghost"), [(0.51, False), (0.53, True)])
def test_what_was_seen_to_stand_there_is_no_ghost(known, is_ghost):
    scene = Scene()
    scene.see("depth", FLOOR, thing(known))
    scene.see("depth", FLOOR, thing(known), thing(0.35))
    scene.go(0.05)
    scene.see("depth", FLOOR, thing(0.35))
    assert bool(scene.confirmed()) != is_ghost


@pytest.mark.parametrize(("at", "is_kept"), [(0.55, False), (0.57, True)])
def test_a_drop_right_behind_an_obstacle_is_its_far_side(at, is_kept):
    scene = Scene()
    scene.see("depth", thing(0.5), drop(at, near=BLIND), times=2)
    assert scene.confirmed() == ({0.5, at} if is_kept else {0.5})


@pytest.mark.parametrize(
    ("known", "finding", "is_guess_kept"),
    [
        (0.29, DROP, False),
        (0.31, DROP, True),
        (0.25 + 0.06j, DROP, False),
        (0.25 - 0.07j, DROP, True),
        (0.25, OBSTACLE, True),
    ],
)
def test_an_edge_is_not_put_at_the_rim_if_it_was_measured_on_the_way(known, finding, is_guess_kept):
    scene = Scene()
    scene.know("base", known, -1.0, finding=finding)
    scene.see("depth", edge_in_the_blind_zone(), drop(0.17j, near=BLIND), times=2)
    assert scene.confirmed() == ({0.15, 0.17j} if is_guess_kept else {0.17j})


@pytest.mark.parametrize(
    ("sectors", "confirmed"),
    [
        ([edge_in_the_blind_zone(), edge_in_the_blind_zone(cmath.pi / 2)], {0.15, 0.15j}),
        ([drop(0.15, near=BLIND)], {0.15}),
    ],
)
def test_an_edge_at_the_rim_stays_if_it_is_measured_or_is_known_only_in_part(sectors, confirmed):
    scene = Scene()
    scene.know("base", 0.25, finding=DROP)
    scene.see("depth", *sectors, times=2)
    assert scene.confirmed() == confirmed


def test_what_belongs_to_a_moving_thing_is_not_remembered():
    scene = Scene()
    scene.map.moving = SimpleNamespace(found=[MovingObject("lidar", fixed(0.75), 1j, scene.now)])
    scene.see("depth", thing(0.51), thing(0.49), times=2)
    assert scene.confirmed() == {0.49}


@pytest.mark.parametrize(
    ("measured", "is_kept"),
    [(floor(0.55, 0.63), False), (floor(0.3, 0.61), True), (floor(0.57, 1.0), True)],
)
def test_a_hole_over_measured_floor_is_not_remembered(measured, is_kept):
    scene = Scene()
    scene.see("depth", measured)
    scene.see("depth", hole(0.5), hole(0.5j), times=2)
    assert scene.confirmed() == ({0.5, 0.5j} if is_kept else {0.5j})


@pytest.mark.parametrize(
    ("sensor", "spot", "confidence", "is_kept"),
    [
        ("lidar", 0.55, 1.0, False),
        ("lidar", 0.57, 1.0, True),
        ("lidar", 0.5, 0.79, True),
        ("sonar", 0.5, 1.0, True),
        ("depth2", 0.5, 1.0, True),
    ],
)
def test_what_a_lidar_sees_is_left_to_the_lidar(sensor, spot, confidence, is_kept):
    scene = Scene()
    scene.know(sensor, spot, stage=Stage.FOUND, confidence=confidence)
    scene.see("depth", thing(0.5), times=2)
    assert bool(scene.confirmed()) == is_kept


@pytest.mark.parametrize(
    ("view", "is_kept"), [(thing(0.59), True), (thing(0.61), False), (floor(BLIND, 0.5), False)]
)
def test_a_thing_that_hides_the_lower_floor_takes_no_edge_back(view, is_kept):
    scene = Scene()
    scene.know("depth", 0.15, finding=DROP)
    scene.see("depth", view)
    assert bool(scene.remembered()) == is_kept
