"""The real launch file, wherever launch_ros is installed."""

import signal
import subprocess
import sys
from importlib.util import find_spec

import pytest
from support.bench import FRONT
from support.graph import PATIENCE, Graph, twist

# A mark, since `colcon test` fails a file in which no test is collected.
pytestmark = pytest.mark.skipif(not find_spec("launch_ros"), reason="launch_ros is not installed")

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
print("ready", flush=True)
sys.exit(service.run())
"""


class Launched(Graph):
    ending = signal.SIGINT

    def command(self):
        return [sys.executable, "-c", LAUNCH, str(self.config), self.namespace, *self.arguments]


@pytest.mark.parametrize("how", ["argument", "pushed"])
def test_it_guards_a_command_in_a_namespace(how):
    with Launched({"sensors": {"front": FRONT}}, how) as graph:
        graph.sonar("front", float("inf"))
        graph.stream("teleop", lambda: twist(0.3))
        graph.sends(0.3)
        graph.sonar("front", 0.1)
        graph.decides("stop", "obstacle")


def test_a_mistake_in_the_planners_file_ends_its_launch(tmp_path):
    (tmp_path / "planner.yaml").write_text("planner: {backend: none}")
    script = LAUNCH.replace("agent.launch.py", "planner.launch.py")
    command = [sys.executable, "-c", script, tmp_path / "planner.yaml", "workstation", "argument"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode == 1
    assert "planner.backend none names no model" in ended.stdout + ended.stderr
