"""Starts the agent's nodes, as the launch file does, and prints `ready` when they are active.

example: system1 up robot.yaml --namespace robot1 --set mode=observe --remap cmd_vel:=base/cmd_vel
"""

import argparse
import importlib.util

import yaml

from ..nodes.processes import processes
from ..nodes.supervisor import supervise
from ..vocabulary import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="ROBOT_FILE")
    parser.add_argument("--namespace", default="", help="for all nodes, topics and services")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="overrides a setting"
    )
    parser.add_argument(
        "--remap", action="append", default=[], metavar="FROM:=TO", help="renames a topic"
    )


def run(options: argparse.Namespace) -> int:
    wanted = processes(options.config, options.namespace, dict(map(_setting, options.set)))
    for rule in options.remap:
        if not all(rule.partition(":=")):
            raise InputError(f"--remap takes FROM:=TO, not {rule!r}")
    if not all(map(importlib.util.find_spec, ("rclpy", "system1_agent.msg"))):
        raise InputError(
            "the nodes need ROS 2 and this package's messages: "
            "build it with colcon, and source install/setup.bash"
        )
    remaps = [word for rule in options.remap for word in ("-r", rule)]
    return supervise(wanted, remaps, lambda line: print(line, flush=True))


def _setting(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, not {text!r}")
    try:
        # Only a list needs parsing: the settings read numbers and truth values from text.
        return name, yaml.safe_load(value) if value.startswith("[") else value
    except yaml.YAMLError:
        raise InputError(f"--set {name}: {value!r} is not a list such as [1, 2]") from None
