import math

import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3
from sensor_msgs.msg import CameraInfo, CompressedImage, Imu
from std_msgs.msg import Bool, String
from support.heard import STAMPED, TWIST, Robot, camera, imu, sonar, transforms

from system1_agent.cli.main import main
from system1_agent.settings import load_settings
from system1_agent.setup.draft import draft
from system1_agent.vocabulary import Endpoint, InputError

PICTURE = np.zeros((48, 64, 3), np.uint8)


def guessed(result):
    return {guess.partition(":")[0] for guess in result.guesses}


@pytest.mark.parametrize("is_placed", [False, True])
@pytest.mark.parametrize("gravity", [9.8, -9.8, -1.0])
def test_gravity_tells_which_way_up_an_imu_is(gravity, is_placed):
    robot = Robot().play("imu", imu(gravity), frame="chip")
    robot.tree.add(transforms(**{"chip": (0, 0, 0.1, 0)} if is_placed else {}))
    written = draft(robot)
    assert written.settings.sensors["imu"].mount.roll == (3.142 if gravity < 0 else 0)
    assert not any("mount" in guess for guess in written.guesses)


def test_mounts_come_from_tf_static_and_the_rest_are_marked_as_guesses():
    robot = Robot("/r1").play("range/front", sonar(), frame="nose").play("range/left", sonar())
    robot.tree.add(transforms(nose=(0.2, 0, 0.05, 0.1)))
    result = draft(robot)
    front, left = result.settings.sensors["front"], result.settings.sensors["left"]
    assert (front.topic, front.mount.x, front.mount.yaw) == ("range/front", 0.2, 0.1)
    assert left.mount.yaw == pytest.approx(math.pi / 2, abs=1e-3)
    assert (result.settings.mode, result.settings.robot.radius) == ("observe", 0.2)
    assert {name for name in guessed(result) if "robot." not in name} == {"sensors.left.mount"}
    assert result.text.count("# GUESS:") == len(result.guesses)


def test_the_twist_types_are_the_drivers_and_the_bases():
    robot = Robot().play("front", sonar())
    del robot.topics["/cmd_vel_in"]
    robot.wire("cmd_vel", publishers=[Endpoint("/nav2", TWIST)])
    robot.wire("wheels/cmd_vel", subscribers=[Endpoint("/controller", STAMPED)])
    result = draft(robot)
    assert (result.settings.cmd_vel.input, result.settings.cmd_vel.output) == ("twist", "stamped")
    assert result.settings.topics.remaps() == {"cmd_vel": "wheels/cmd_vel"}


def test_a_camera_counts_once_may_stop_the_robot_and_takes_its_lens_from_camera_info():
    robot = Robot().play("eye/image_raw", camera(PICTURE), frame="eye")
    robot.play("eye/image_raw/compressed", lambda _: CompressedImage(), frame="eye")
    robot.play("eye/aligned", camera(PICTURE, "16UC1"), frame="other")
    robot.play("eye/camera_info", lambda _: CameraInfo(width=64, k=[32.0] * 9), frame="eye")
    depth, eye = draft(robot).settings.sensors.values()
    assert (eye.topic, eye.authority, eye.field_of_view) == ("eye/image_raw", "stop", 1.57)
    assert (depth.type, depth.required, eye.required) == ("depth", True, False)


@pytest.mark.parametrize(
    ("topic", "lens", "angle"),
    [("eye/image_raw", "fisheye", 2.0), ("eye/image_rect", "pinhole", 1.57)],
)
def test_a_fisheye_is_known_by_its_distortion_model(topic, lens, angle):
    info = {"width": 64, "k": [32.0] * 9, "d": [0.0] * 4, "distortion_model": "equidistant"}
    robot = Robot().play(topic, camera(PICTURE), frame="eye")
    robot.play("eye/camera_info", lambda _: CameraInfo(**info), frame="eye")
    (eye,) = draft(robot).settings.sensors.values()
    assert (eye.lens, eye.field_of_view) == (lens, angle)


@pytest.mark.parametrize(
    ("topic", "is_camera"),
    [
        ("depthai/rgb/image_raw", True),
        ("depth_camera/color/image_rect_color", True),
        ("camera/depth/image_colourised", False),
        ("camera/infra1/image_rect_raw", False),
    ],
)
def test_a_colour_camera_counts_whatever_its_maker_is_called(topic, is_camera):
    robot = Robot().play("front", sonar()).play(topic, camera(PICTURE), frame="eye")
    assert len(draft(robot).settings.sensors) == 1 + is_camera


def test_sonars_that_share_a_topic_are_told_apart_by_their_frames():
    robot = Robot().play("sonars", sonar(), frame=("sonar_front", "sonar_rear"))
    robot.tree.add(transforms(sonar_front=(0.2, 0, 0.05, 0), sonar_rear=(-0.2, 0, 0.05, 3)))
    found = {n: (s.frame_id, s.mount.x) for n, s in draft(robot).settings.sensors.items()}
    assert found == {"sonar_front": ("sonar_front", 0.2), "sonar_rear": ("sonar_rear", -0.2)}


def test_an_imu_that_measures_no_acceleration_is_left_out():
    absent = Imu(linear_acceleration_covariance=[-1.0] + [0.0] * 8)
    result = draft(Robot().play("front", sonar()).play("imu", lambda _: absent))
    assert list(result.settings.sensors) == ["front"] and "no acceleration" in result.text


def test_slow_sensors_odd_units_and_bumpers_get_their_settings():
    robot = Robot().play("front", sonar(), rate=2).play("imu/data", imu(1.0))
    robot.play("bumper", lambda _: Bool(), seconds=0).play("lights_on", lambda _: Bool())
    sensors = draft(robot).settings.sensors
    assert set(sensors) == {"front", "imu", "bumper"}
    assert sensors["front"].timeout == 1.3
    assert sensors["imu"].acceleration_unit == "g"
    assert sensors["bumper"].on_change


def test_names_from_the_graph_stay_text():
    robot = Robot()
    for topic in ("on", "sonar/1a", "sonar_1a", "range", "range/data", "null"):
        robot.play(topic, sonar(), frame="x\n    mode: auto")
    result = draft(robot)
    assert result.settings.mode == "observe"
    assert len(result.settings.sensors) == 5
    assert "sonar/1a is left out" in result.text


def test_the_agents_own_topics_are_no_sensors():
    robot = Robot()
    for topic in ("front", "system1/ground"):
        robot.play(topic, sonar())
    result = draft(robot)
    assert list(result.settings.sensors) == ["front"]
    assert "system1/ground" not in result.text


def test_a_robot_without_sensors_is_refused():
    with pytest.raises(InputError, match="no sensor was heard"):
        draft(Robot())


@pytest.mark.parametrize(
    ("bag", "sensors"),
    [("turtlebot3_lab", {"imu", "scan"}), ("neato_avoider", {"scan"}), ("husky_ros1", {"imu"})],
)
def test_a_real_bag_gives_a_robot_file_and_overwrites_none(data, tmp_path, capsys, bag, sensors):
    file = tmp_path / "robot.yaml"
    command = ["init", str(file), "--bag", str(data / "bags" / bag)]
    assert main(command) == 0
    assert set(load_settings(file).sensors) == sensors
    file.write_text("mine")
    assert main(command) == 2
    assert file.read_text() == "mine" and "exists" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("urdf", "sideways", "drive"),
    [
        ('<mesh filename="meshes/mecanum/base_link.STL"/>', 0.0, "omnidirectional"),
        ('<joint name="left_steering_hinge_joint"/>', 0.0, "car_like"),
        ('<!-- or mecanum --><link name="omni_caster"/>', 0.0, "differential"),
        ("", 0.2, "omnidirectional"),
    ],
)
def test_the_drive_is_found(urdf, sideways, drive):
    robot = Robot().play("front", sonar()).play("robot_description", lambda _: String(data=urdf))
    robot.play("cmd_vel_in", lambda _: Twist(linear=Vector3(y=sideways)))
    assert draft(robot).settings.robot.drive == drive


def test_topics_that_it_cannot_read_are_named():
    robot = Robot().play("front", sonar())
    for name in ("/bumper", "/led"):
        robot.wire(name, [Endpoint("/base", "kit_msgs/msg/Event")])
    assert [note for note in draft(robot).notes if "left out" in note] == [
        "bumper (Event) is left out: add a sensor with type: bumper, and name its field as the "
        "value."
    ]


def test_a_base_that_takes_ackermann_commands():
    robot = Robot().play("front", sonar())
    del robot.topics["/cmd_vel"], robot.topics["/cmd_vel_in"]
    robot.wire("drive", subscribers=[Endpoint("/vesc", "ackermann_msgs/msg/AckermannDriveStamped")])
    written = draft(robot)
    assert (written.settings.cmd_vel.output, written.settings.robot.drive) == (
        "ackermann",
        "car_like",
    )
    assert written.settings.topics.cmd_vel == "drive" and "wheelbase" in " ".join(written.guesses)
