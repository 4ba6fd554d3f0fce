"""The launch files. They are run wherever launch_ros is installed."""

import ast
import re
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from ament_index_python import get_package_prefix
from support.bench import FRONT
from support.graph import PATIENCE, Graph, twist
from support.manual import PAGES

needs_launch = pytest.mark.skipif(not find_spec("launch_ros"), reason="launch_ros is not installed")

LAUNCH = """
import sys
from ament_index_python import get_package_share_directory
from launch import LaunchDescription, LaunchService
from launch.actions import GroupAction, IncludeLaunchDescription
from launch_ros.actions import PushRosNamespace

path = get_package_share_directory("system1_agent") + "/launch/agent.launch.py"
config, namespace, how = sys.argv[1:]
arguments = {"config": config, "cmd_vel_in_topic": "teleop"}
arguments |= {"namespace": namespace} if how == "argument" else {}
pushed = [PushRosNamespace(namespace)] * (how == "pushed")
included = IncludeLaunchDescription(path, launch_arguments=arguments.items())
service = LaunchService(noninteractive=True)
service.include_launch_description(LaunchDescription([GroupAction([*pushed, included])]))
sys.exit(service.run())
"""


class Launched(Graph):
    ending = signal.SIGINT

    def command(self):
        return [sys.executable, "-c", LAUNCH, str(self.config), self.namespace, *self.arguments]


def installed(folder):
    return Path(get_package_prefix("system1_agent"), folder, "system1_agent")


def test_all_that_the_manual_launches_or_runs_is_installed():
    manual = "".join(page.read_text() for page in PAGES)
    named = set(re.findall(r"ros2 (launch|run) system1_agent ([\w.]+)", manual))
    assert ("launch", "agent.launch.py") in named
    folders = {"launch": installed("share") / "launch", "run": installed("lib")}
    assert [name for verb, name in named if not (folders[verb] / name).is_file()] == []


@pytest.mark.parametrize("name", ["agent", "planner", "sim"])
def test_all_that_a_launch_file_takes_from_this_package_is_there(name):
    if name == "sim" and not find_spec("gz"):
        pytest.skip("Gazebo is not installed")
    text = (installed("share") / f"launch/{name}.launch.py").read_text()
    for statement in ast.parse(text).body:
        if isinstance(statement, ast.ImportFrom) and statement.module.startswith("system1_agent"):
            exec(ast.unparse(statement))
    (executable,) = re.findall(r'executable="(\w+)"', text)
    assert (installed("lib") / executable).is_file()


@needs_launch
@pytest.mark.parametrize("how", ["argument", "pushed"])
def test_it_guards_a_command_in_a_namespace(how):
    with Launched({"sensors": {"front": FRONT}}, how) as graph:
        graph.sonar("front", float("inf"))
        graph.stream("teleop", lambda: twist(0.3))
        graph.sends(0.3)
        graph.sonar("front", 0.1)
        graph.decides("stop", "obstacle")


@needs_launch
def test_a_mistake_in_the_planners_file_ends_its_launch(tmp_path):
    (tmp_path / "planner.yaml").write_text("planner: {backend: none}")
    script = LAUNCH.replace("agent.launch.py", "planner.launch.py")
    command = [sys.executable, "-c", script, tmp_path / "planner.yaml", "workstation", "argument"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode == 1
    assert "planner.backend none names no model" in ended.stdout + ended.stderr
