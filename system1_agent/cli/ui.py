"""Serves a live page for a running robot, and prints its address.

examples: system1 ui robot.yaml
          system1 ui robot.yaml --host 0.0.0.0 --namespace robot1
"""

import argparse

from ..nodes.startup.processes import processes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", metavar="ROBOT_FILE")
    add("--namespace", default="", help="the robot's")
    add("--host", help="in place of ui.host; 0.0.0.0 lets a phone reach it")
    add("--port", type=int, help="in place of ui.port")


def run(options: argparse.Namespace) -> int:
    given = {f"ui.{name}": getattr(options, name) for name in ("host", "port")}
    overrides = {name: value for name, value in given.items() if value is not None}
    # It has no lifecycle manager, whatever the robot's other nodes have.
    wanted = processes(options.config, options.namespace, {**overrides, "autostart": True})
    from ..ui.node import run as serve

    serve(["ui", "--ros-args", *wanted.ros_arguments])
    return 0
