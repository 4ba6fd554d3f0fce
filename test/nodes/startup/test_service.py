"""The command of the systemd unit, run as systemd would run it."""

import configparser
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from system1_agent.nodes.startup.children import start_child, stop_children

UNIT = configparser.ConfigParser(strict=False, interpolation=None)
UNIT.read(Path(__file__).parents[3] / "config/system1.service")


@pytest.fixture
def start(tmp_path):
    (tmp_path / "install").mkdir()
    (tmp_path / "install/setup.bash").write_text("echo sourced")
    robot_file, started = tmp_path / "my robot.yaml", []

    def start(text):
        robot_file.write_text(text)
        command = shlex.split(UNIT["Service"]["ExecStart"].replace("$$", "$"))
        own = {**os.environ, "WORKSPACE": str(tmp_path), "ROBOT_FILE": str(robot_file)}
        started.append(start_child(command, env=own, stdout=subprocess.PIPE, text=True))
        return started[0]

    yield start
    stop_children(started)


def test_it_starts_the_nodes_and_ends_cleanly_when_told_to(start):
    service = start("/**: {ros__parameters: {sensors: {a: {type: range, topic: a}}}}")
    assert service.stdout.readline() == "sourced\n"
    assert "ready\n" in service.stdout
    service.terminate()
    assert service.wait(60) == 0


def test_a_mistake_in_the_robot_file_gives_the_status_that_prevents_a_restart(start):
    service = start("/**: {ros__parameters: {mode: sideways}}")
    assert service.wait(60) == UNIT["Service"].getint("RestartPreventExitStatus")
