"""A TurtleBot 4's topics in a bag, which carries the definitions of the packages that we lack."""

import math

import numpy as np
import pytest
from rosbags.typesys import get_types_from_msg
from support.manual import ROOT
from support.recordings import ROS2, START, system1, twist, write_bag
from support.solids import Box, Depth, floor_to

from system1_agent.recording.replay.opening import open_drive
from system1_agent.settings import load_settings

DEFINITIONS = {
    "irobot_create_msgs/msg/HazardDetection": "std_msgs/Header header\nuint8 type",
    "irobot_create_msgs/msg/HazardDetectionVector": (
        "std_msgs/Header header\nirobot_create_msgs/HazardDetection[] detections"
    ),
}
for name, text in DEFINITIONS.items():
    ROS2.register(get_types_from_msg(text, name))
BACKUP_LIMIT, BUMP, CLIFF, STALL, WHEEL_DROP, PROXIMITY = range(6)
ROBOT = """
/**:
  ros__parameters:
    robot: {radius: 0.171, height: 0.36}
    sensors:
      base: {type: create3}
      depth: {type: depth, topic: oakd/stereo/image_raw, mount: {x: -0.06, z: 0.244}}
"""


def driving(hazard=None, frame="", thing=None):
    """The hazard or the thing comes after two seconds."""
    camera = Depth(x=-0.06, z=0.244, pitch=0.0, angle=1.0)
    focal = 80 / math.tan(0.5)

    def messages(make):
        for tick in range(40):
            time, is_on = START + tick / 10, tick >= 20
            header = make("header", stamp=time, frame="oakd_rgb_camera_optical_frame")
            found = [(hazard, frame)] if is_on and hazard is not None else []
            detections = [
                make(
                    "irobot_create_msgs/HazardDetection",
                    header=make("header", stamp=time, frame=f),
                    type=t,
                )
                for t, f in found
            ]
            vector = "irobot_create_msgs/HazardDetectionVector"
            yield time, "/hazard_detection", make(vector, header=header, detections=detections)
            roi = dict.fromkeys(["x_offset", "y_offset", "height", "width", "do_rectify"], 0)
            yield (
                time,
                "/oakd/stereo/camera_info",
                make(
                    "sensor_msgs/CameraInfo",
                    header=header,
                    height=120,
                    width=160,
                    distortion_model="",
                    d=np.zeros(0),
                    r=np.zeros(9),
                    p=np.zeros(12),
                    binning_x=0,
                    k=np.array([focal, 0, 80, 0, focal, 60, 0, 0, 1]),
                    binning_y=0,
                    roi=make("sensor_msgs/RegionOfInterest", **roi),
                ),
            )
            camera.boxes = [floor_to(), *([thing] if is_on and thing else [])]
            data = np.frombuffer(camera.reading("", time, camera.depths(seed=tick)).data, np.uint8)
            yield (
                time,
                "/oakd/stereo/image_raw",
                make(
                    "sensor_msgs/Image",
                    header=header,
                    height=120,
                    width=160,
                    encoding="16UC1",
                    is_bigendian=0,
                    step=320,
                    data=data,
                ),
            )
            yield time + 0.01, "/cmd_vel", twist(make, 0.1)

    return messages


@pytest.fixture
def robot(tmp_path):
    (tmp_path / "robot.yaml").write_text(ROBOT)
    return tmp_path / "robot.yaml"


@pytest.mark.parametrize(
    ("how", "rules"),
    [
        ({}, set()),
        ({"hazard": BACKUP_LIMIT}, set()),
        ({"hazard": PROXIMITY, "frame": "ir_intensity_left"}, set()),
        ({"hazard": BUMP, "frame": "bump_front_center"}, {"impact", "touched"}),
        ({"hazard": CLIFF, "frame": "cliff_front_left"}, {"drop"}),
        ({"hazard": WHEEL_DROP, "frame": "wheel_drop_left"}, {"lifted"}),
        ({"thing": Box((0.26, 0.5), z=(0.28, 0.32))}, {"obstacle"}),
    ],
)
def test_what_it_stops_for(tmp_path, capsys, robot, how, rules):
    bag = write_bag(tmp_path / "bag", driving(**how))
    said = system1(capsys, "replay", bag, "--config", robot, "--json")[1]
    stops = [each for each in said["incidents"] if each["at"] > 0.5]
    assert bool(stops) == bool(rules)
    assert all(each["decision"]["rule"] in rules and each["at"] < 2.2 for each in stops[:1])


def test_init_writes_what_the_shipped_robot_file_has(tmp_path, capsys):
    bag, file = write_bag(tmp_path / "bag", driving()), tmp_path / "made.yaml"
    assert system1(capsys, "init", file, "--bag", bag)[0] == 0
    made, shipped = load_settings(file), load_settings(ROOT / "config/turtlebot4.yaml")
    sensors = {sensor.type: sensor for sensor in made.sensors.values()}
    assert {(s.type, s.topic) for s in sensors.values()} == {
        (shipped.sensors[name].type, shipped.sensors[name].topic) for name in ("base", "depth")
    }
    assert sensors["depth"].field_of_view == pytest.approx(1.0)
    for key in ("radius", "height", "max_speed", "braking"):
        assert getattr(made.robot, key) == getattr(shipped.robot, key)


def test_the_report_tells_of_the_depth_cameras_stop(tmp_path, capsys, robot):
    bag = write_bag(tmp_path / "bag", driving(thing=Box((0.26, 0.5))))
    page = tmp_path / "report.html"
    assert system1(capsys, "report", bag, "--config", robot, "--out", page)[0] == 0
    assert "depth 0.09 m" in page.read_text()


def test_a_stalled_wheel_counts_as_being_stuck(tmp_path, robot):
    bag = write_bag(tmp_path / "bag", driving(STALL, "left_wheel"))
    with open_drive(bag, load_settings(robot).changed({"stuck.time": 1.0})) as drive:
        (case,) = (case for moment in drive for case in moment.step.cases)
    assert case.kind == "stuck" and "a wheel has stalled" in case.summary
