"""Recordings of real robots: no stop for things that stand still, and each real mishap caught."""

import math

import pytest
from support.flat_world import Lidar, Post, World, wall

from benchmarks import depth, drives
from system1_agent.learning import imu_scoring
from system1_agent.learning.table import read_table
from system1_agent.recording.replay.opening import open_drive
from system1_agent.recording.replay.summary import DriveSummary
from system1_agent.settings import load_settings


def replay(data, name, **changes):
    path, summary = drives.recordings(data)[name], DriveSummary()
    with open_drive(path, load_settings(path.parent / "robot.yaml").changed(changes)) as drive:
        for moment in drive:
            summary.take(moment)
    return summary, drive.notes


def stops(summary, rule):
    return [e.at for e in summary.incidents.kept if e.is_stop and e.decision.rule == rule]


@pytest.mark.parametrize("name", ["freiburg", "mines", "neato/wall_following", "raspimouse"])
def test_walls_and_furniture_stop_no_real_robot_by_moving(data, name):
    assert not stops(replay(data, name)[0], "moving_object")


def test_the_people_who_cross_a_corridor_do_unless_that_is_switched_off(data):
    assert stops(replay(data, "wean")[0], "moving_object") == pytest.approx([7, 101], abs=1)
    assert not stops(
        replay(data, "wean", **{"inferences.moving_things": False})[0], "moving_object"
    )


def test_a_robot_that_gets_one_command_for_each_key_is_judged_as_it_moved(data):
    summary, notes = replay(data, "neato/collision")
    (stop,) = stops(summary, "obstacle")
    assert 21 < stop < 22.5 and not stops(summary, "moving_object")  # its bumper closes at 22.8 s
    assert summary.distance == pytest.approx(4.9, abs=0.3) and summary.unjudged_share < 0.15
    assert any("odometry stands in" in note for note in notes)


def test_a_collision_and_a_pick_up_are_caught(data):
    summary, _ = replay(data, "turtlebot3_collision")
    assert stops(summary, "obstacle")[0] < 19
    assert stops(summary, "impact") + stops(summary, "lifted") == pytest.approx(
        [19.4, 27.3], abs=0.1
    )
    assert not stops(
        replay(data, "turtlebot3_collision", **{"inferences.lifting": False})[0], "lifted"
    )


def test_a_slow_bases_odometry_is_believed_once_its_lidar_bears_it_out(data):
    summary, _ = replay(data, "pioneer_keyboard")
    assert 0 < summary.set_aside < summary.duration / 5
    assert not replay(data, "pioneer_keyboard", **{"inferences.wrong_odometry": False})[0].set_aside


@pytest.mark.parametrize("name", ["asphalt_imu_01", "snow_imu_06"])
def test_rough_ground_is_no_lift(data, name):
    log = imu_scoring.imu_log(read_table(data / f"imu/husky/{name}.csv"))
    (said,), _ = imu_scoring.judged([log])
    assert "lifted" not in {each.label for each in said}


def test_people_move_and_a_log_without_them_hardly_does(data):
    def share(bag, topic, **more):
        speeds = depth.moving_speeds(data / f"people/{bag}.bag", topic, **more)
        return sum(map(bool, speeds)) / len(speeds)

    assert share("demo_stationary_simple_environment", "/scan") > 0.78
    assert share("negative_2", "/right_scan", matches_scans=True) < 0.02


@pytest.mark.parametrize("odometry", ["absent", "zero", "backwards"])
@pytest.mark.parametrize("gain", [0.6, 1.2])
def test_a_lidar_gives_the_pose_where_odometry_does_not(odometry, gain):
    room = [wall(1.4 + side / 5, side * math.pi / 2) for side in range(4)]
    world = World({"lidar": Lidar()}, [*room, Post(-0.8j, 0.1)], odometry=odometry, gain=gain)
    world.drive(1, 0.2)
    pose, start = world.agent.arbiter.evidence.tracker.pose, world.position
    world.drive(3, 0.2).drive(2, 0.0, 0.8).drive(2, 0.2).drive(1)
    tracker = world.agent.arbiter.evidence.tracker
    assert abs(pose.to_robot(tracker.pose.position) - (world.position - start)) < 0.15
    assert tracker.pose.yaw == pytest.approx(world.yaw, abs=0.08)
