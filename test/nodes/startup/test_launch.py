"""The launch files. They are run wherever launch_ros is installed."""

import ast
import os
import re
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from ament_index_python import get_package_prefix
from support.bench import FRONT
from support.graph import PATIENCE, Graph, is_running, twist
from support.manual import PAGES, ROOT

from system1_agent.nodes.startup.children import start_child, stop_children

needs_launch = pytest.mark.skipif(not find_spec("launch_ros"), reason="launch_ros is not installed")
needs_gazebo = pytest.mark.skipif(not find_spec("gz"), reason="Gazebo is not installed")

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


class Commanded(Graph):
    """Started by the `ros2 launch` command."""

    ending = signal.SIGINT

    def command(self):
        return ros2_launch("agent", f"config:={self.config}", f"namespace:={self.namespace}")


def ros2_launch(name, *arguments):
    return ["ros2", "launch", "--noninteractive", "system1_agent", f"{name}.launch.py", *arguments]


def fails(command):
    """What it said."""
    ended = subprocess.run(command, capture_output=True, text=True, timeout=3 * PATIENCE)
    said = ended.stdout + ended.stderr
    assert ended.returncode == 1 and "Traceback" not in said, said
    return said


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
    assert "planner.backend none names no model" in fails(command)


@needs_launch
def test_a_second_launch_fails_and_the_first_guards_on_until_it_is_interrupted():
    with Commanded({"sensors": {"front": FRONT}}) as graph:
        assert "already running" in fails(graph.command())
        graph.sonar("front", float("inf"))
        graph.drive(0.3)
        graph.sends(0.3)
    assert graph.up.returncode == 0


@needs_launch
def test_the_launch_fails_when_its_supervisor_is_killed():
    with Commanded({"sensors": {"front": FRONT}}) as graph:
        os.kill(int(re.search(r"started with pid \[(\d+)", "".join(graph.log))[1]), signal.SIGKILL)
        assert graph.up.wait(PATIENCE) == 1
    assert "Traceback" not in "".join(graph.log)


@needs_launch
@pytest.mark.parametrize("moment", [r"\[supervisor-", ".*] ready"])
@pytest.mark.parametrize("name", ["agent", pytest.param("sim", marks=needs_gazebo)])
def test_ctrl_c_is_no_failure(name, moment):
    command = ros2_launch(name, f"config:={ROOT}/config/sonar_rover.yaml", "window:=false")
    command.remove("--noninteractive")
    launch = start_child(command, stdout=subprocess.PIPE, text=True, start_new_session=True)
    try:
        assert any(re.match(moment, line) for line in launch.stdout)
        os.killpg(launch.pid, signal.SIGINT)  # as a terminal does
        launch.communicate(timeout=PATIENCE)
        assert launch.returncode == 0
    finally:
        stop_children([launch])


@needs_launch
def test_the_agent_ends_with_a_launch_that_is_terminated():
    command = ros2_launch("agent", f"config:={ROOT}/config/sonar_rover.yaml")
    launch = start_child(command, stdout=subprocess.PIPE, text=True)
    try:
        assert any("] ready" in line for line in launch.stdout)
        (supervisor,) = Path(f"/proc/{launch.pid}/task/{launch.pid}/children").read_text().split()
        launch.terminate()
        deadline = time.monotonic() + PATIENCE
        while is_running(int(supervisor)):
            assert time.monotonic() < deadline
            time.sleep(0.05)
    finally:
        stop_children([launch])


@needs_launch
def test_a_failed_agent_does_not_end_the_drivers_of_an_including_file(tmp_path):
    agent = str(installed("share") / "launch/agent.launch.py")
    failed = tmp_path / "failed"
    driver = f"sh -c 'until test -e {failed}; do sleep 0.1; done; echo driver outlived it'"
    with Graph({"sensors": {"front": FRONT}}) as graph:
        given = {"config": str(graph.config), "namespace": graph.namespace}
        include = {"file": agent, "arg": [{"name": n, "value": v} for n, v in given.items()]}
        actions = [{"executable": {"cmd": driver, "output": "screen"}}, {"include": include}]
        (tmp_path / "robot.launch.yaml").write_text(yaml.safe_dump({"launch": actions}))
        command = ["ros2", "launch", "--noninteractive", str(tmp_path / "robot.launch.yaml")]
        launch = start_child(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        try:
            assert any("failed with status 2" in line for line in launch.stdout)
            failed.touch()
            assert "] driver outlived it" in launch.stdout.read()
            assert launch.wait(PATIENCE) == 1
        finally:
            stop_children([launch])


@needs_launch
@needs_gazebo
def test_a_simulation_whose_agent_is_refused_ends_and_fails():
    with Graph({"sensors": {"front": FRONT}}) as graph:
        given = f"config:={ROOT}/config/sonar_rover.yaml", f"namespace:={graph.namespace}"
        assert "already running" in fails(ros2_launch("sim", *given, "window:=false"))


@needs_launch
@needs_gazebo
def test_a_simulation_that_cannot_start_fails():
    given = f"config:={ROOT}/config/sonar_rover.yaml", "world:=nowhere.sdf", "window:=false"
    assert "nowhere.sdf" in fails(ros2_launch("sim", *given))
