import math

import pytest
from pytest import approx

from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.arbitration.world.pose_tracker import PoseTracker
from system1_agent.arbitration.world.zones import Zones
from system1_agent.settings.robot import RobotSettings
from system1_agent.vocabulary import KeepOut, Odometry, Pose, Velocity

ROBOT = RobotSettings()
START = FixedPose(2 + 1j, math.pi / 2)  # so a metre ahead is 2 + 2j, and one to the left 1 + 1j
UNLOCALISED, UNREADABLE = KeepOut(localised=False), KeepOut(False, fault="the file is damaged")


class Robot:
    def __init__(self, *, odometry=True):
        self.zones, self.tracker, self.has_odometry = Zones(), PoseTracker(100.0), odometry
        self.tracker.fix(100.0, START)
        self.drive(0.1)

    def drive(self, seconds, speed=0.0):
        tracker, sent = self.tracker, Velocity(speed)
        for _ in range(round(seconds / 0.1)):
            tracker.advance(tracker.now + 0.1, sent, ROBOT)
            if self.has_odometry:
                tracker.take(Odometry(tracker.now, Pose(), sent))

    def hear(self, given):
        self.zones.take(given, self.tracker)

    def locate(self, x=0.0, y=0.0, yaw=0.0):
        """In the zones' frame, whose origin the robot started at."""
        self.hear(KeepOut(outline=(3.0 - x, -y), pose=Pose(x, y, yaw)))

    @property
    def in_force(self):
        """How far ahead of its start each placement has the zone."""
        placements = self.zones.in_force(self.tracker.pose)
        return [START.to_robot(each.outline[0]) for each in placements]


def test_zones_are_laid_round_the_robot():
    robot = Robot()
    robot.hear(KeepOut(outline=(1, 0, 1, 0.5), distant=(4, -2, 0.3, 5, 1, 0.4), exits=(-0.5, 0)))
    (placed,) = robot.zones.placements
    assert placed.outline == approx([2 + 2j, 1.5 + 2j, 4 + 5j, 1 + 6j])
    assert placed.radii == approx([0, 0, 0.3, 0.4])
    assert placed.exits == approx([2 + 0.5j])


def test_a_late_pose_lays_them_round_where_the_robot_was():
    robot = Robot(odometry=False)
    robot.drive(1, 0.5)
    robot.hear(KeepOut(outline=(1.0, 0.0), age=0.4))
    assert robot.in_force == approx([1.3])


@pytest.mark.parametrize(
    ("jump", "count"),
    [
        ({"x": 0.09}, 1),
        ({"x": 0.11}, 2),
        ({"y": -0.11}, 2),
        ({"yaw": 0.09}, 1),
        ({"yaw": -0.11}, 2),
    ],
)
def test_after_a_jump_of_the_pose_both_places_count(jump, count):
    robot = Robot()
    robot.locate()
    robot.drive(0.1)
    robot.locate(**jump)
    assert len(robot.in_force) == count


def test_a_pose_that_moves_as_the_odometry_does_has_not_jumped():
    robot = Robot()
    robot.hear(KeepOut(outline=(1.0, 0.0), pose=Pose(5.0, 7.0, math.pi)))
    robot.tracker.fix(robot.tracker.now, START.then(FixedPose(0.5 + 0.2j, 0.7)))
    robot.hear(KeepOut(outline=(1.0, 0.0), pose=Pose(4.5, 6.8, math.pi + 0.7)))
    assert len(robot.zones.placements) == 2 and len(robot.in_force) == 1


@pytest.mark.parametrize(("seconds", "places"), [(3.9, [2.5, 3]), (4.1, [2.5])])
def test_the_old_place_counts_for_4_s(seconds, places):
    robot = Robot()
    robot.locate()
    for _ in range(round(seconds / 0.1)):
        robot.drive(0.1)
        robot.locate(x=0.5)
    assert robot.in_force == approx(places)
    assert len(robot.zones.placements) < 11


def test_a_pose_that_jumps_about_leaves_a_place_for_every_half_second():
    robot = Robot()
    for x, wait in [(0.0, 0.6), (0.5, 0.4), (1.0, 0.3), (1.5, 0.1), (2.0, 0.1), (2.02, 0)]:
        robot.locate(x)
        robot.drive(wait)
    assert robot.in_force == approx([0.98, 1.5, 2.5, 3])


def test_without_odometry_a_jump_shows_only_while_the_robot_stands():
    robot = Robot(odometry=False)
    robot.locate()
    robot.locate(x=0.5)
    assert robot.in_force == approx([2.5, 3])
    robot.drive(0.4, 0.5)
    robot.locate(x=1.0)
    assert robot.in_force == approx([2.2])


@pytest.mark.parametrize(("seconds", "is_lost"), [(0.2, False), (0.4, True)])
def test_a_pose_that_repeats_exactly_while_the_robot_moves_is_lost(seconds, is_lost):
    robot = Robot()
    robot.locate()
    robot.drive(seconds, 0.5)
    robot.locate()
    assert bool(robot.zones.lost) == is_lost
    assert robot.in_force[-1] == approx(3)


def test_a_zone_that_was_ended_is_gone_at_once():
    robot = Robot()
    robot.locate()
    robot.hear(KeepOut(pose=Pose(x=0.5)))
    assert [len(each.outline) for each in robot.zones.placements] == [0]


@pytest.mark.parametrize(
    ("heard", "lost", "anywhere"),
    [
        ([], "", False),
        ([KeepOut()], "", False),
        ([UNLOCALISED], "the robot is not localised", True),
        ([KeepOut(), UNLOCALISED], "the robot is not localised", False),
        ([KeepOut(), UNREADABLE], "the file is damaged", True),
        ([UNREADABLE, KeepOut()], "", False),
    ],
)
def test_zones_may_be_anywhere_if_they_were_never_placed_or_cannot_be_read(heard, lost, anywhere):
    robot = Robot()
    for each in heard:
        robot.hear(each)
    assert (robot.zones.lost, robot.zones.may_be_anywhere) == (lost, anywhere)
    assert robot.zones.least_distance(robot.tracker.pose) == (0 if anywhere else math.inf)


def test_a_robot_that_is_not_localised_may_have_driven_straight_at_the_nearest_zone():
    robot = Robot(odometry=False)
    robot.drive(1, 0.5)
    robot.hear(KeepOut(outline=(0.0, 3.0), nearest=3.0))
    robot.drive(2, 0.5)
    pose, zones = robot.tracker.pose, robot.zones
    assert (zones.travelled_unlocalised(pose), zones.least_distance(pose)) == (0, 3)
    robot.hear(UNLOCALISED)
    assert (zones.travelled_unlocalised(pose), zones.least_distance(pose)) == approx((1, 2))
    assert robot.in_force == approx([0.5 + 3j])


def test_it_counts_from_the_last_of_several_poses():
    robot = Robot()
    for number in range(3):
        robot.locate(0.3 * number)
        robot.drive(0.6, 0.5)
    robot.hear(UNLOCALISED)
    assert robot.zones.travelled_unlocalised(robot.tracker.pose) == approx(0.3)


def test_a_waiver_lasts_until_the_robot_is_localised():
    robot = Robot()
    robot.locate()
    robot.hear(UNLOCALISED)
    assert not robot.zones.are_waived
    robot.zones.waive()
    robot.hear(UNLOCALISED)
    assert robot.zones.are_waived and not robot.in_force
    robot.locate()
    assert not robot.zones.are_waived


@pytest.mark.parametrize(
    ("ahead", "is_closed"), [(0.0, False), (0.52, False), (0.53, True), (0.69, True), (0.71, False)]
)
def test_a_zone_closes_behind_a_robot_that_has_reached_its_exit(ahead, is_closed):
    robot = Robot()
    robot.hear(KeepOut(outline=(0.5, 0.0), exits=(0.55, 0.0)))
    robot.zones.follow(START.then(FixedPose(ahead)))
    assert len(robot.zones.placements[0].exits) == (0 if is_closed else 1)
