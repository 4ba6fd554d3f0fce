"""Serves a live page for a running robot, and prints its address.

examples: system1 ui robot.yaml
          system1 ui robot.yaml --host 0.0.0.0 --namespace robot1
          system1 ui robot.yaml --address
"""

import argparse

from ..nodes.startup.processes import processes
from ..settings import load_settings
from ..ui.address import AddressFile, new_token
from ..vocabulary import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", metavar="ROBOT_FILE")
    add("--namespace", default="", help="the robot's")
    add("--host", help="in place of ui.host; 0.0.0.0 lets a phone reach it")
    add("--port", type=int, help="in place of ui.port")
    add("--address", action="store_true", help="only show where the page was last served")
    add("--new-address", action="store_true", help="only lock out whoever has the old one")


def run(options: argparse.Namespace) -> int:
    given = {f"ui.{name}": getattr(options, name) for name in ("host", "port")}
    overrides = {name: value for name, value in given.items() if value is not None}
    if options.address or options.new_address:
        return _show_address(options)
    # It has no lifecycle manager, whatever the robot's other nodes have.
    wanted = processes(options.config, options.namespace, {**overrides, "autostart": True})
    from ..ui.node import run as serve

    serve(["ui", "--ros-args", *wanted.ros_arguments])
    return 0


def _show_address(options: argparse.Namespace) -> int:
    file = AddressFile(load_settings(options.config), options.namespace)
    if not (address := file.read()):
        raise InputError(
            f"there is no address in {file.path}; serve the page first, and give the same "
            "--namespace and ROS_DOMAIN_ID, as the same user"
        )
    if options.new_address:
        file.write(address := address._replace(token=new_token()))
        print("The old address ends within a second, also on the pages that are open.")
    print(address.announcement())
    return 0
