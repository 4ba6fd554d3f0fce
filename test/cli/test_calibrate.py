import json
import signal
import sys
import time
import uuid
from importlib import import_module
from pathlib import Path
from subprocess import PIPE, Popen

import pytest
import yaml
from support.recordings import system1, toward_walls, write_bag

from benchmarks._hand_drive import HandDrive, Robot
from system1_agent.settings import load_settings

ROBOT = Robot(("odom", "sonar"), braking=0.6)


@pytest.fixture
def file(tmp_path):
    file = tmp_path / "robot.yaml"
    file.write_text("# Mine.\n" + yaml.safe_dump(ROBOT.file()))
    return file


def test_a_bag_gives_a_new_file_unless_that_is_read_only(file, tmp_path, capsys):
    bag, before = write_bag(tmp_path / "bag", HandDrive(ROBOT, 0, 16).messages), file.read_text()
    file.chmod(0o444)
    status, said = system1(capsys, "calibrate", file, "--bag", bag)
    assert (status, "is read-only" in said) == (2, True)
    status, said = system1(capsys, "calibrate", file, "--bag", bag, "--dry-run")
    assert (status, file.read_text()) == (0, before)
    assert "hold ever lower speeds" in said
    file.chmod(0o644)
    status, found = system1(capsys, "calibrate", file, "--bag", bag, "--json")
    assert 0.51 < load_settings(file).robot.braking == found["changes"]["robot.braking"] <= 0.6
    assert file.read_text().startswith("# Mine.")
    assert file.with_name("robot.yaml.old").read_text() == before


def test_a_bag_without_the_bases_commands_names_the_others(file, tmp_path, capsys):
    file.write_text("sensors: {front: {type: range, topic: front}}")
    bag = write_bag(tmp_path / "bag", toward_walls(1, commands=["/teleop"]))
    status, said = system1(capsys, "calibrate", file, "--bag", bag)
    assert status == 2
    assert "--commands can name /teleop" in said


@pytest.mark.ros
def test_it_only_listens_and_an_interruption_shows_what_was_heard(file):
    import rclpy
    from rosgraph_msgs.msg import Clock
    from support.graph import state

    from system1_agent.nodes.base.messages import to_stamp

    def make(kind, **fields):
        package, name = kind.split("/")
        return getattr(import_module(f"{package}.msg"), name)(**fields)

    def hand_over(publisher, message):
        """Waits until the child sleeps again, so that a pause of either process costs nothing."""
        publisher.publish(message)
        while not set(map(state, Path(f"/proc/{child.pid}/task").iterdir())) <= {"S", "Z"}:
            time.sleep(0.001)

    file.write_text(yaml.safe_dump({**ROBOT.file(), "use_sim_time": True}))
    namespace, context, before = f"/test_{uuid.uuid4().hex[:8]}", rclpy.Context(), file.read_text()
    context.init()
    node = rclpy.create_node("robot", namespace=namespace, context=context)
    clock = node.create_publisher(Clock, "/clock", 10)
    messages = HandDrive(ROBOT, 0, 4).messages(make)
    publishers = {topic: type(message) for _, topic, message in messages}
    publishers = {name: node.create_publisher(kind, name, 10) for name, kind in publishers.items()}

    command = ["-m", "system1_agent.cli", "calibrate", file, "--namespace", namespace, "--json"]
    with Popen([sys.executable, *command], stdout=PIPE, stderr=PIPE, text=True) as child:
        try:
            for publisher in (clock, *publishers.values()):
                while child.poll() is None and not publisher.get_subscription_count():
                    time.sleep(0.02)
            for at, topic, message in messages:
                hand_over(clock, Clock(clock=to_stamp(at)))
                hand_over(publishers[topic], message)
            drivers = node.count_publishers("cmd_vel")
        finally:
            child.send_signal(signal.SIGINT)
            context.shutdown()
        shown, said = child.communicate()
    assert (child.returncode, drivers, file.read_text()) == (130, 1, before)
    assert "Drive at top speed" in said
    assert "Interrupted" in said
    gain = json.loads(shown)["measurements"]["speed_gain"]["value"]
    assert gain == pytest.approx(ROBOT.gain, abs=0.1)
