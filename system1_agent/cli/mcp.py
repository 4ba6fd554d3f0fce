"""Lets a language-model agent see and drive a running robot, over the Model Context Protocol.

The agent's client starts this command, and speaks to it through its standard input and output. The
agent may only look, until the robot file has mcp.may_move.

example: system1 mcp robot.yaml
"""

import argparse

from ..nodes.startup.processes import processes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="ROBOT_FILE")
    parser.add_argument("--namespace", default="", help="the robot's")


def run(options: argparse.Namespace) -> int:
    wanted = processes(options.config, options.namespace, {"autostart": True})
    from ..mcp_server.node import run as serve

    serve(["mcp", "--ros-args", *wanted.ros_arguments])
    return 0
