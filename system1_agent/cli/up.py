"""Starts the agent's nodes, as the launch file does, and prints `ready` when they are active.

example: system1 up robot.yaml --namespace robot1 --set mode=observe --remap cmd_vel:=base/cmd_vel
"""

import argparse
import importlib.util
import os
import re
import sys

from ..nodes.startup.processes import AT_A_TERMINAL, ENVIRONMENT, MODULES, processes
from ..settings.robot_file import parse_yaml
from ..settings.sensor import GRAPH_NAME
from ..vocabulary import InputError

SUPERVISOR = MODULES["supervisor"]
_RULE = re.compile(rf"([^\W\d]\w*:)?(ros(topic|service)://)?{GRAPH_NAME}:={GRAPH_NAME}", re.ASCII)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="ROBOT_FILE")
    parser.add_argument("--namespace", default="", help="for all nodes, topics and services")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="overrides a setting"
    )
    add_remap_argument(parser)


def run(options: argparse.Namespace) -> int:
    command = supervisor_command(options)
    os.execve(
        sys.executable, command, {**ENVIRONMENT, **os.environ, AT_A_TERMINAL: "1" * os.isatty(1)}
    )


def supervisor_command(options: argparse.Namespace) -> list[str]:
    """Raises InputError for a mistake in the options or the robot file, and without ROS."""
    overrides = overrides_from(options.set)
    wanted = processes(options.config, options.namespace, overrides, remaps_of(options))
    if not all(map(importlib.util.find_spec, ("rclpy", "system1_agent.msg"))):
        raise InputError(
            "the nodes need ROS 2 and this package's messages: "
            "build it with colcon, and source install/setup.bash"
        )
    importlib.import_module(SUPERVISOR)  # so that a library which it lacks is named here
    # A new Python, which has imported nothing of the user's and has no threads of NumPy's.
    command = [sys.executable, "-m", SUPERVISOR, f"--namespace={options.namespace}"]
    return [*command, *wanted.executables, "--ros-args", *wanted.ros_arguments]


def overrides_from(texts: list[str]) -> dict[str, object]:
    """What `--set` was given."""
    return dict(map(_setting, texts))


def _setting(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, not {text!r}")
    try:
        # Only a list needs parsing: the settings read numbers and truth values from text.
        return name, parse_yaml(value) if value.startswith("[") else value
    except InputError:
        raise InputError(f"--set {name}: {value!r} is not a list such as [1, 2]") from None


def add_remap_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--remap", action="append", default=[], metavar="FROM:=TO", help="renames a topic"
    )


def remaps_of(options: argparse.Namespace) -> list[tuple[str, str]]:
    for rule in options.remap:
        if not _RULE.fullmatch(rule):
            raise InputError(f"--remap takes FROM:=TO with two ROS names, not {rule!r}")
    return [(old, new) for old, _, new in (rule.partition(":=") for rule in options.remap)]
