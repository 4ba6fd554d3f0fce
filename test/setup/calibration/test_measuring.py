"""On simulated robots, whose true values the calibration is not told, and on real ones."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from benchmarks._hand_drive import Robot, heard, random_robot
from system1_agent.settings import load_settings
from system1_agent.setup.bags import read_bag
from system1_agent.setup.calibration.drive import Drive
from system1_agent.setup.calibration.measuring import measure
from system1_agent.vocabulary import InputError, Mount
from system1_agent.vocabulary.rotations import rotation

WHEELS = Robot(("odom", "sonar"))


def measured(drive):
    found = measure(drive)
    changes = {name: value for each in found for name, value in each.changes.items()}
    return {each.name: each for each in found}, changes, drive.settings.changed(changes)


def assert_stops_in_time(found, settings, robot):
    assert found["braking"].value == approx(robot.braking, rel=0.15)
    assert 0.75 * robot.braking < settings.robot.braking < 1.05 * robot.braking
    assert found["reaction_time"].value == approx(robot.reaction, abs=0.03)
    assert settings.robot.reaction_time > robot.reaction - 0.015


def test_a_mirrored_lidar_that_lags_and_sees_a_post_on_wheels_that_skid():
    robot = Robot(
        lidar=Mount(-0.08, 0.0, 0.1, math.pi, 0.0, 2.0),
        post=1.0,
        wheel_braking=4.0,
        delays={"scan": 0.15},
        stamps={"scan": "zero"},
    )
    found, _, settings = measured(heard(robot))
    assert_stops_in_time(found, settings, robot)
    lidar = settings.sensors["scan"]
    assert (lidar.mount.roll, lidar.mount.yaw) == approx((math.pi, 2.0), abs=0.03)
    assert (lidar.mount.x, lidar.mount.z) == approx((-0.08, 0.1), abs=0.02)
    delay = found["scan.delay"]
    assert delay.value == approx(0.15 + 0.1, abs=0.03)  # and half a sweep
    assert lidar.latency == approx(delay.value + delay.error, abs=0.001)
    assert lidar.mask == approx((0.87, 1.13), abs=0.06)
    assert found["speed_gain"].value == approx(robot.gain, abs=0.05)
    assert found["base_timeout"].value == approx(robot.timeout, abs=0.05)
    assert robot.least_speed <= settings.robot.min_speed <= robot.least_speed + 0.03


def test_a_depth_camera_is_placed_by_the_floor():
    camera = Mount(0.1, 0.0, 0.31, 0.03, 0.15)
    robot = Robot(("odom", "depth"), camera=camera, least_range=0.6, delays={"depth": 0.12})
    drive = heard(replace(robot, stamps={"depth": "arrival"}, rates={"depth": 6}), seconds=25)
    # A deck lies 6 cm below the camera, and has more points than the floor.
    deck = np.random.default_rng(0).uniform([0.04, -0.04, -0.06], [0.08, 0.04, -0.06], (600, 3))
    stream, deck = drive.sensors["depth"], (deck @ rotation(camera.roll, camera.pitch, 0)).T
    assert measured(drive)[0]["depth.least_range"].value == approx(0.6, abs=0.02)
    stream.items = [np.hstack([points, deck]) for points in stream.items]
    found, _, settings = measured(drive)
    assert found["depth.sees_body"].value
    mount = settings.sensors["depth"].mount
    assert (mount.x, mount.z, mount.roll, mount.pitch) == approx((0.1, 0.31, 0.03, 0.15), abs=0.01)
    assert found["depth.delay"].value == approx(0.12, abs=0.03)
    assert "behind its stamps" in found["depth.delay"].note
    stream.lens = None
    assert measured(drive)[2].sensors["depth"].mount == drive.settings.sensors["depth"].mount


def test_odometry_that_echoes_the_commands_is_passed_over_for_a_sonar_and_a_gyroscope():
    robot = Robot(("odom", "sonar", "imu"), echoes=True, timeout=math.inf)
    found, _, settings = measured(heard(robot))
    assert "repeats the commands" in found["odometry"].note
    assert_stops_in_time(found, settings, robot)
    assert found["turn_gain"].value == approx(robot.turn_gain, abs=0.05)
    assert found["base_timeout"].value is False


def test_a_gyroscope_alone_tells_nothing_of_the_braking():
    found, changes, _ = measured(heard(Robot(("odom", "imu"), echoes=True)))
    assert found["braking"].value is None
    assert "must face a wall" in found["braking"].note
    assert changes == {"robot.reaction_time": approx(0.15, abs=0.03)}


@pytest.mark.parametrize("braking, written", [(2.0, None), (0.5, approx(0.47, abs=0.03))])
def test_one_stop_may_only_make_the_robot_more_careful(braking, written):
    drive = heard(replace(WHEELS, braking=braking, reaction=0.04), seconds=5)
    _, changes, _ = measured(drive)
    assert changes.get("robot.braking") == written
    assert "robot.reaction_time" not in changes


def test_a_joysticks_way_back_to_the_middle_is_no_part_of_the_stop():
    robot = random_robot(14, ("odom", "sonar"), is_analog=True)
    found, _, settings = measured(heard(robot, 14))
    assert_stops_in_time(found, settings, robot)


def test_the_worst_stop_counts():
    _, _, settings = measured(heard(replace(WHEELS, braking=1.5, reverse_braking=0.7), seconds=30))
    assert 0.5 < settings.robot.braking < 0.7 * 1.05


def test_a_clock_that_is_behind_cannot_shorten_the_reaction_time():
    drive = heard(replace(WHEELS, reaction=0.2), seconds=30)
    for stream in (drive.odometry, drive.sensors["sonar"]):
        stream.stamps = [stamp - 0.15 for stamp in stream.stamps]
    found, changes, _ = measured(drive)
    assert "clock is behind" in found["reaction_time"].note
    assert "robot.reaction_time" not in changes


def test_nothing_is_written_for_a_base_that_goes_the_wrong_way():
    found, changes, _ = measured(heard(replace(WHEELS, gain=-0.9), seconds=20))
    assert "wrong way" in found["speed_gain"].note
    assert changes == {}


def test_a_robot_that_does_not_move_is_refused():
    with pytest.raises(InputError, match="no sensor shows that the robot moved"):
        measure(heard(replace(WHEELS, gain=0.0), seconds=10))
    with pytest.raises(InputError, match="never told to move"):
        measure(heard(WHEELS, seconds=0.9))


def real(data, robot, bag, changes):
    drive = Drive(load_settings(data / "drives" / robot / "robot.yaml").changed(changes))
    read_bag(drive, data / "drives" / robot / bag, "", "", "")
    return measured(drive)


def test_the_neatos_lidar_faces_backwards_and_lags(data):
    found, _, settings = real(data, "neato", "collision.bag", {"sensors.scan.mount.yaw": 0.0})
    assert abs(settings.sensors["scan"].mount.yaw) == approx(math.pi, abs=0.05)
    assert 0.15 < found["scan.delay"].value < 0.4


def test_the_pioneer_accelerates_slowly(data):
    found, _, _ = real(data, "pioneer_keyboard", "drive.bag", {})
    assert found["acceleration"].value == approx(0.3, abs=0.05)
