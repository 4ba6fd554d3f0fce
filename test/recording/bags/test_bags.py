import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from rosbags.typesys import get_types_from_msg
from support.bench import CAMERA, FRONT
from support.pictures import colour_model, pattern
from support.recordings import ROS2, START, image, sonar, system1, toward_walls, twist, write_bag

ROOT = Path(__file__).parents[3]


def robot_file(folder, sensors=None, **settings):
    settings["sensors"] = sensors or {"front": FRONT}
    (folder / "robot.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": settings}}))
    return folder / "robot.yaml"


@pytest.fixture
def replay(tmp_path, capsys):
    def run(bag, *words, config=None):
        config = config or robot_file(tmp_path)
        return system1(capsys, "replay", bag, "--config", config, "--json", *words)[1]

    return run


@pytest.mark.parametrize(
    ("storage", "name"), [("mcap", "bag"), ("sqlite3", "bag"), ("ros1", "old.bag")]
)
def test_each_storage_gives_the_stop_before_the_wall(tmp_path, replay, storage, name):
    said = replay(write_bag(tmp_path / name, toward_walls(), storage))
    (stop,) = said["incidents"]
    assert stop["decision"]["sensor"] == "front" and 4.3 < stop["at"] < 4.8
    assert said["utc"].startswith("2023-11-14T22:13:20")


def test_a_bag_whose_recorder_left_no_metadata_opens(tmp_path, replay):
    bag = write_bag(tmp_path / "bag", toward_walls(), "sqlite3")
    (bag / "metadata.yaml").unlink()
    assert replay(bag)["stops"] == replay(next(bag.iterdir()))["stops"] == 1


@pytest.mark.parametrize(
    ("topics", "words", "speed"),
    [
        (("/cmd_vel", "/cmd_vel_in"), [], 0.15),
        (("/cmd_vel", "/teleop"), [], 0.3),
        (("/cmd_vel", "/cmd_vel_in", "/teleop"), ["--commands", "teleop"], 0.1),
    ],
)
def test_whose_commands_count(tmp_path, replay, topics, words, speed):
    said = replay(write_bag(tmp_path / "bag", toward_walls(commands=topics)), *words)
    assert said["incidents"][0]["decision"]["wanted"]["x"] == pytest.approx(speed)


def test_a_namespace_is_found_or_asked_for(tmp_path, replay):
    def both(make):
        robots = (toward_walls(prefix=prefix)(make) for prefix in ("/a", "/b"))
        return sorted((each for robot in robots for each in robot), key=lambda each: each[0])

    assert replay(write_bag(tmp_path / "one", toward_walls(prefix="/a")))["stops"] == 1
    assert "--namespace" in replay(write_bag(tmp_path / "two", both))
    assert replay(tmp_path / "two", "--namespace", "b")["stops"] == 1


def test_a_long_silence_is_a_gap_and_takes_no_time(tmp_path, replay):
    def messages(make):
        for time in (START, START + 0.1, START + 80_000):
            yield time, "/front", sonar(make, time, 2.0)

    assert replay(write_bag(tmp_path / "bag", messages))["decisions"] < 200


def test_a_simulators_bag_runs_by_its_clock(tmp_path, replay):
    def messages(make):
        for tick in range(1, 121):
            recorded, time = START + tick, tick / 20  # a twentieth of real time
            yield (
                recorded,
                "/clock",
                make("rosgraph_msgs/Clock", clock=make("header", stamp=time).stamp),
            )
            yield recorded + 0.1, "/front", sonar(make, time, max(1.5 - 0.3 * time, 0.05))
            yield recorded + 0.2, "/cmd_vel", twist(make, 0.3)

    (stop,) = replay(write_bag(tmp_path / "bag", messages))["incidents"]
    assert stop["decision"]["rule"] == "obstacle" and 4.3 < stop["at"] < 4.8


def test_an_emergency_stop_is_reset_so_that_the_rest_can_be_seen(tmp_path, replay):
    def messages(make):
        presses = [
            (START + at, "/system1/estop", make("std_msgs/Bool", data=at < 1))
            for at in (0.52, 1.02)
        ]
        return sorted([*toward_walls()(make), *presses], key=lambda each: each[0])

    said = replay(write_bag(tmp_path / "bag", messages))
    assert [each["decision"]["rule"] for each in said["incidents"]] == [
        "emergency_stop",
        "obstacle",
    ]
    assert "each latch was reset" in said["notes"][-1]


def test_readings_that_reached_the_recorder_late_are_noted(tmp_path, replay):
    def messages(make):
        return [(time + 0.6, topic, message) for time, topic, message in toward_walls(1)(make)]

    assert (
        "20 of front's readings were stale"
        in replay(write_bag(tmp_path / "b", messages))["notes"][-1]
    )


def test_a_users_model_reads_fields_of_a_bags_messages(tmp_path, replay, capsys):
    gaps = [(row * 37 % 150) / 100 for row in range(300)]
    rows = [f"{gap},{'near' if gap < 0.9 else 'far'}" for gap in gaps]
    (tmp_path / "gaps.csv").write_text("\n".join(["gap,label", *rows]))
    system1(capsys, "train", "features", tmp_path / "gaps.csv", "--out", tmp_path / "model")
    features = {"gap": {"topic": "front", "field": "range"}}
    config = robot_file(
        tmp_path,
        {"front": FRONT, "mine": {"type": "features", "model": "model", "features": features}},
        rules={"shy": {"sensor": "mine", "label": "near", "consequence": "stop"}},
    )
    said = replay(write_bag(tmp_path / "bag", toward_walls()), config=config)
    assert said["incidents"][0]["at"] == pytest.approx(2.05, abs=0.15)


def test_an_external_judges_messages_are_read_by_the_bags_own_definitions(tmp_path, replay):
    for name in ("Sector", "Judgment"):
        text = (ROOT / f"msg/{name}.msg").read_text()
        text = "\n".join(
            line
            for line in text.splitlines()
            if not re.match(r"\w+ (z|speed_limit|\w*turn_rate) ", line)  # as an older one lacks
        )
        ROS2.register(get_types_from_msg(text, f"system1_agent/msg/{name}"))

    def messages(make):
        for time, topic, message in toward_walls()(make):
            if topic == "/front":
                echo = {"bearing": 0.0, "width": 0.5, "distance": message.range, "near": 0.0}
                message = make(
                    "system1_agent/Judgment",
                    **dict.fromkeys(("label", "reason", "warning"), ""),
                    **dict.fromkeys(("x", "y", "unchanged_for", "status"), 0),
                    sensor="front",
                    sense="range",
                    captured=message.header.stamp,
                    valid_for=0.4,
                    confidence=1.0,
                    sectors=[make("system1_agent/Sector", finding=2, confidence=1.0, **echo)],
                )
            yield time, topic, message

    config = robot_file(tmp_path, {"front": {"type": "external", "topic": "front"}})
    said = replay(write_bag(tmp_path / "bag", messages), config=config)
    assert said["incidents"][-1]["decision"]["rule"] == "obstacle"


def test_frames_are_judged_and_shown(tmp_path, capsys):
    def messages(make):
        for tick in range(40):
            time, colour = START + tick / 10, (20 + tick, 20, 240) if tick < 20 else (240, tick, 20)
            yield time, "/eye", image(make, time, pattern(colour))
            yield time, "/cmd_vel", twist(make, 0.2)

    config = robot_file(tmp_path, {"eye": {**CAMERA, "model": str(colour_model(tmp_path / "m"))}})
    bag, page = write_bag(tmp_path / "bag", messages), tmp_path / "page.html"
    said = system1(capsys, "report", bag, "--config", config, "--out", page, "--json")[1]
    assert said["cases"] and said["incidents"][-1]["decision"]["sensor"] == "eye"
    assert page.read_text().count("data:image/jpeg") >= 3


def test_mistakes_name_their_cause(tmp_path, replay, capsys):
    bag = write_bag(tmp_path / "bag", toward_walls())
    assert "add --config" in system1(capsys, "replay", bag)[1]
    assert "does not exist" in replay(tmp_path / "absent")
    assert "it has /cmd_vel" in replay(bag, "--commands", "teleop")
    imu = robot_file(tmp_path, {"imu": {"type": "imu", "topic": "front"}})
    assert "is a sensor_msgs/msg/Range" in replay(bag, config=imu)
    elsewhere = robot_file(tmp_path, {"front": {**FRONT, "topic": "back"}})
    assert "which has /front" in replay(bag, config=elsewhere)
    for name in ("x.bag", "x.db3", "x.mcap"):
        (tmp_path / name).write_bytes(b"not a bag")
        assert "cannot be read as a bag" in replay(tmp_path / name)


def test_it_needs_no_ros(tmp_path):
    bag, config = write_bag(tmp_path / "bag", toward_walls()), robot_file(tmp_path)
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['rclpy', 'system1_agent.msg']))\n"
        "from system1_agent.cli.main import main; exit(main())"
    )
    command = [sys.executable, "-c", script, "report", bag, "--config", config]
    subprocess.run(command, check=True, cwd=tmp_path)
    assert "front sonar" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("name", "config", "metres", "sensor"),
    [
        ("turtlebot3_lab", "config/turtlebot3.yaml", 1.22, "lidar"),
        ("neato_avoider", "benchmarks/robots/neato.yaml", 5.09, "lidar"),
        ("husky_ros1", "benchmarks/robots/husky.yaml", None, "imu"),
    ],
)
def test_real_bags(data, replay, name, config, metres, sensor):
    said = replay(data / "bags" / name, "--to", "50", config=ROOT / config)
    assert said["duration"] > 45 and said["seconds"]["go"] > 15
    assert f"reading:{sensor}" in said["latencies"]
    if metres:
        assert said["distance"] == pytest.approx(metres, abs=0.1)  # along its odometry's poses
        assert ("obstacle", sensor) in [(each["rule"], each["sensor"]) for each in said["causes"]]
