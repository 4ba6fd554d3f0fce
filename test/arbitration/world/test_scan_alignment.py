import cmath

import numpy as np
import pytest
from pytest import approx
from support.scans import ROOM, SETTINGS, START, board, scan

from system1_agent.arbitration.world.clusters import Outline, outline_of
from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.arbitration.world.pose_tracker import PoseTracker
from system1_agent.arbitration.world.scan_alignment import align, locate, matched_pose
from system1_agent.vocabulary import Odometry, Pose, Velocity, scan_matching

HERE, MOUNT = FixedPose(), 0.2 + 0.1j
CORRIDOR = [(-3 + 1.2j, 3 + 1.2j), (-3 - 1.2j, 3 - 1.2j)]
TWO_THINGS = [board(1.0, 0.8), board(-1.0, 0.8)]


def outline(boards, seconds, true=HERE, reckoned=None, mount=0j):
    return outline_of(scan(boards, 100.0 + seconds, true, reckoned, mount))


def placed(pose):
    """Among the boards, to 2 mm and 2 mrad."""
    return pose and approx(START.to(pose)[:2], abs=0.002)


@pytest.mark.parametrize("true", [FixedPose(0.1 + 0.03j, 0.05), FixedPose(-0.08j, -0.04)])
def test_a_room_shows_where_the_robot_really_is(true):
    now = outline(ROOM, 0.2, true, reckoned=FixedPose(0.02))
    assert placed(matched_pose(outline(ROOM, 0), now)) == true[:2]


def test_an_empty_hall_shows_nothing():
    assert matched_pose(outline([], 0), outline([], 0.2)) is None


@pytest.mark.parametrize(
    ("speed", "pose"),
    [(0.04, (0.058, 0)), (0.06, (0.05, 0)), (0.38, (0.05, 0)), (0.42, None)],
)
def test_a_trolley_in_a_corridor_moves_the_robot_by_no_more_than_a_creep(speed, pose):
    """The robot has driven 5 cm, and wrongly reckons that it has turned."""
    before = outline([*CORRIDOR, board(2.0, 1.5)], 0)
    scene = [*CORRIDOR, board(2.0 - speed * 0.2, 1.5)]
    now = outline(scene, 0.2, FixedPose(0.05), reckoned=FixedPose(0.05, 0.03))
    assert placed(matched_pose(before, now)) == pose


@pytest.mark.parametrize("behind", [1.9, 2.0, 2.1, 2.2, 2.3, 2.4, 2.5])
def test_the_ends_of_the_corridors_walls_do_not_bear_a_trolley_out(behind):
    walls = [(-behind + side, 20 + side) for side in (0.9j, -0.9j)]
    before = outline([*walls, board(2.5, 1.5)], 0)
    assert matched_pose(before, outline([*walls, board(2.43, 1.5)], 0.1, FixedPose(0.04))) is None


@pytest.mark.parametrize(("heading", "turn"), [(0.0, 0.0), (1.55, 0.8)])
@pytest.mark.parametrize(
    ("ends", "is_believed"),
    [
        pytest.param([board(2.0, 1.5)], False, id="one end"),
        pytest.param([board(2.0, 1.5), board(-0.9, 1.0)], True, id="both ends"),
        pytest.param([board(2.4 + 0.4j, 0.7), board(1 - 0.4j, 0.6)], False, id="1.4 m deep"),
        pytest.param([board(2.6 + 0.4j, 0.7), board(1 - 0.4j, 0.6)], True, id="1.6 m deep"),
        pytest.param([board(0.34, 1.8)], False, id="150 degrees wide"),
        pytest.param([board(0.22, 1.8)], True, id="165 degrees wide"),
    ],
)
def test_a_large_slip_must_be_shown_by_more_than_one_thing_could_be(
    ends, is_believed, heading, turn
):
    start, true = FixedPose(0j, heading), FixedPose(0.1, heading + turn)
    before = outline([*CORRIDOR, *ends], 0, start)
    now = outline([*CORRIDOR, *ends], 0.2, true, reckoned=true._replace(position=0j))
    found = matched_pose(before, now)
    assert (found is not None) == is_believed
    assert not found or START.to(found)[:2] == approx(true[:2], abs=0.01)


def test_a_trolley_is_not_believed_by_a_robot_that_drives_across_the_corridor():
    before = outline([*CORRIDOR, board(2.0, 1.5)], 0)
    assert matched_pose(before, outline([*CORRIDOR, board(1.9, 1.5)], 0.2, FixedPose(0.3j))) is None


RING = [cmath.rect(2, 0.3 + n) for n in range(6)]
FAR, NEAR = ([*np.linspace(*board(ahead, 0.9), 16)] for ahead in (3.0, 1.0))


@pytest.mark.parametrize(
    ("points", "came_nearer", "is_believed"),
    [
        pytest.param(RING, 0.1, True, id="six posts"),
        pytest.param(RING[:5], 0.1, False, id="five posts"),
        pytest.param(RING, 0.078, True, id="posts that nearly fit"),
        pytest.param(RING, 0.075, False, id="posts that fit little better than no slip"),
        pytest.param([*RING, RING[5] + 0.48], 0.1, False, id="two are on a wall along the slip"),
        pytest.param([*RING, RING[5] + 0.2 + 0.025j], 0.1, False, id="or nearly along it"),
        pytest.param([*RING, RING[5] + 0.2 + 0.035j], 0.1, True, id="two are not in line"),
        pytest.param([*RING, RING[5] + 0.52], 0.1, True, id="two are far apart"),
        pytest.param([*FAR, 2 + 1j, 2 - 1j], 0.1, False, id="three things"),
        pytest.param([*FAR, 2 + 1j, 2 - 1j, 2 + 1.6j], 0.1, True, id="four things"),
        pytest.param([*FAR, 1.2 + 1j], 0.1, False, id="one post before a surface"),
        pytest.param([*FAR, 1.2 + 1j, 1.2 + 1.3j], 0.1, True, id="two posts before it"),
        pytest.param([*NEAR, 2.8 + 2j], 0.1, False, id="one post beyond a surface"),
        pytest.param([*NEAR, 2.8 + 2j, 2.8 + 2.3j], 0.1, True, id="two posts beyond it"),
    ],
)
def test_posts_bear_out_a_slip_of_10_cm_if_enough_of_them_show_it(
    points, came_nearer, is_believed, monkeypatch
):
    monkeypatch.setattr(scan_matching, "match", lambda *_: Pose(0.1))  # posts alone give no match
    before, now = (
        Outline(captured, START, np.zeros(180), [np.array(points) + further])
        for captured, further in [(100.0, came_nearer), (100.2, 0.0)]
    )
    assert placed(matched_pose(before, now)) == ((0.1, 0) if is_believed else None)


def test_the_newest_outline_keeps_its_pose_and_the_others_are_put_right():
    way = [FixedPose(0.05 * n, 0.1 * n) for n in range(4)]
    reckoned = [FixedPose(0.08 * n + 0.01j * n, 0.13 * n) for n in range(4)]
    outlines = [outline(ROOM, 0.1 * n, way[n], reckoned[n]) for n in range(4)]
    align(outlines[:3])
    align(outlines)
    newest = outlines[-1].pose
    assert placed(newest) == reckoned[-1][:2]
    for each, true in zip(outlines, way, strict=True):
        assert newest.to(each.pose) == approx(way[-1].to(true), abs=0.003)


def test_a_pair_is_matched_only_once():
    before, now = outline(ROOM, 0), outline(ROOM, 0.1)
    align([before])
    align([before, now])
    before.pose = START.then(FixedPose(0.02))
    align([before, now])
    assert placed(before.pose) == (0.02, 0)


@pytest.mark.parametrize("boards", [ROOM, TWO_THINGS], ids=["room", "two things"])
@pytest.mark.parametrize(
    ("speed", "slip", "is_likely"),
    [(0.0, 0.38, True), (0.0, 0.42, False), (0.3, -0.68, True), (0.3, -0.72, False)],
)
def test_only_a_room_can_show_a_slip_much_faster_than_the_robot(boards, speed, slip, is_likely):
    before = outline(boards, 0)
    now = outline(boards, 0.2, FixedPose((speed + slip) * 0.2), reckoned=FixedPose(speed * 0.2))
    align([outline(boards, -0.2), before, now])
    assert placed(before.pose) == (-slip * 0.2 * (is_likely or boards is ROOM), 0)


def located(tracker, true, boards=ROOM):
    """By a lidar that is off the centre, on a robot that has reckoned 0.2 s of motion."""
    tracker.fix(100.0, START)
    tracker.advance(100.2, Velocity(0.25), SETTINGS.robot)
    pose = tracker.pose
    before = outline(boards, 0, mount=MOUNT)
    return locate(tracker, before, outline(boards, 0.2, true, START.to(pose), MOUNT), pose)


@pytest.mark.parametrize(("boards", "pose"), [(ROOM, (0.1 - 0.02j, 0.1)), ([], (0.05, 0))])
def test_without_odometry_scans_give_the_robot_its_pose(boards, pose):
    tracker = PoseTracker(100.0)
    found = located(tracker, FixedPose(0.1 - 0.02j, 0.1), boards)
    assert placed(found) == pose
    assert found == approx(tracker.pose) and found.travelled == approx(0.05)


@pytest.mark.parametrize("turn", [0.0, 1.5, -1.5])
def test_odometry_that_is_believed_keeps_the_pose_and_is_told_what_the_lidar_saw(turn, monkeypatch):
    tracker, told = PoseTracker(100.0), []
    tracker.take(Odometry(100.0, Pose(), Velocity(0.25)))
    monkeypatch.setattr(tracker.check, "witness", lambda *what: told.append(what))
    found = located(tracker, HERE.along(Velocity(0.5, 0.1, turn), 0.2)[-1])
    assert placed(found) == (0.05, 0)
    ((now, said, seen),) = told
    assert (now, said) == (100.2, Velocity(0.25))
    assert (seen.x, seen.y, seen.turn) == approx((0.5, 0.1, turn), abs=0.01)
