"""The simulated robot on a user's graph: beside `system1 up`, and by the real launch file."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from nav_msgs.msg import Odometry
from rosbags.highlevel import AnyReader
from support.graph import PATIENCE, Graph

from system1_agent.nodes.startup.children import start_child, stop_children
from system1_agent.sim.ros.nodes import SYSTEM1

ROBOT = {"sensors": {"lidar": {"type": "scan", "topic": "scan"}}}  # its mount is in tf_static
LAUNCH_FILE = Path(__file__).parents[3] / "launch/sim.launch.py"
LAUNCH = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import GroupAction, IncludeLaunchDescription
from launch_ros.actions import PushRosNamespace

path, namespace, *arguments = sys.argv[1:]
included = IncludeLaunchDescription(path, launch_arguments=[a.split(":=") for a in arguments])
service = LaunchService(noninteractive=True)
service.include_launch_description(
    LaunchDescription([GroupAction([PushRosNamespace(namespace), included])])
)
print("ready", flush=True)
sys.exit(service.run())
"""


class Launched(Graph):
    ending = signal.SIGINT

    def command(self):
        given = [f"config:={self.config}", "window:=false", *self.arguments]
        return [sys.executable, "-c", LAUNCH, str(LAUNCH_FILE), self.namespace, *given]


def join(graph, *arguments, **options):
    place = ["--config", str(graph.config), "--scenario", "box", "--speed", "0", "--seconds", "inf"]
    command = [*SYSTEM1, "sim", "--join", *place, *arguments]
    return start_child([*command, "--ros-args", "-r", f"__ns:={graph.namespace}"], **options)


def drive_to_the_box(graph):
    odometry = graph.record(Odometry, "odom")
    graph.drive(0.4)
    graph.wait(lambda: odometry and odometry[-1].pose.pose.position.x > 0.2, "it to move")
    assert graph.decides("stop", "obstacle").sensor == "lidar"


def test_a_user_drives_it_and_keeps_the_bag_after_ctrl_c(tmp_path):
    with Graph(ROBOT, "--set", "use_sim_time=true") as graph:
        simulator = join(graph, "--record", str(tmp_path / "bag"))
        try:
            drive_to_the_box(graph)
            simulator.send_signal(signal.SIGINT)
            assert simulator.wait(PATIENCE) == 0
        finally:
            stop_children([simulator])
    with AnyReader([tmp_path / "bag"]) as bag:
        recorded = {topic for topic, about in bag.topics.items() if about.msgcount}
    assert recorded == {"/scan", "/odom", "/tf", "/tf_static", "/cmd_vel_in", "/cmd_vel"}


@pytest.mark.parametrize("comes_late", [False, True])
def test_it_shares_no_graph_with_a_real_robot(comes_late):
    with Graph(ROBOT, "--set", f"use_sim_time={comes_late}") as graph:
        if not comes_late:
            graph.stream("odom", Odometry)
        simulator = join(graph, stderr=subprocess.PIPE, text=True)
        try:
            if comes_late:
                odometry = graph.record(Odometry, "odom")
                graph.wait(lambda: odometry, "the simulation")
                graph.stream("odom", Odometry)
            graph.wait(lambda: simulator.poll() is not None, "the refusal")
        finally:
            stop_children([simulator])
        assert simulator.returncode == 2
        assert f"already publishes {graph.namespace}/odom" in simulator.stderr.read()


def test_the_launch_file_can_be_included_in_a_namespace():
    pytest.importorskip("launch_ros", reason="launch_ros is not installed")
    with Launched(ROBOT, "scenario:=box", "speed:=0") as graph:
        drive_to_the_box(graph)
        assert (graph.folder / "stored/simulated" / graph.namespace[1:] / "traces").is_dir()
        assert not graph.storage.exists()
