"""Writes a copy of Nav2's parameter file with which Nav2 plans round hazards and zones, and sends
its commands through the arbiter. A launch file goes with it. It overwrites nothing.

example: system1 nav2 robot.yaml nav2_params.yaml
"""

import argparse
import os
import re
from pathlib import Path
from xml.etree.ElementTree import ParseError

from ruamel.yaml.error import YAMLError

from ..settings import load_settings
from ..settings.robot_file import read_bounded, text_of
from ..settings.sensor import check_graph_name
from ..setup.graph_sample import GraphSample
from ..setup.nav2 import nav2_problems
from ..setup.nav2_files import TREE, Nav2File, backing_up_first
from ..vocabulary import InputError

MAX_BYTES = 10**6
STOCK_TREE = (
    "$(find-pkg-share nav2_bt_navigator)/behavior_trees/"
    "navigate_to_pose_w_replanning_and_recovery.xml"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="ROBOT_FILE")
    parser.add_argument("parameters", metavar="NAV2_FILE", type=Path)
    parser.add_argument("--out", default="nav2_system1.yaml", help="default: %(default)s")
    parser.add_argument("--to", metavar="TOPIC", help="a mux's input, in place of the arbiter's")
    parser.add_argument("--namespace", default="", help="the robot's")


def run(options: argparse.Namespace) -> int:
    settings, out = load_settings(options.config), Path(options.out).expanduser().absolute()
    namespace = GraphSample(options.namespace).namespace
    commands = options.to or settings.topics.cmd_vel_in
    check_graph_name("--to", commands)
    check_graph_name("--namespace", f"{namespace}/system1")
    try:
        nav2 = Nav2File(text_of(read_bounded(options.parameters.expanduser(), MAX_BYTES)))
        told = list(nav2.adapt(settings, namespace, commands))
    except (InputError, YAMLError, RecursionError) as error:
        raise InputError(f"{options.parameters}: {' '.join(str(error).split())}") from None
    launch, tree = (out.parent / f"{out.stem}.{kind}.xml" for kind in ("launch", "tree"))
    files = {launch: nav2.launch_text(out, commands)}
    if navigator := nav2.section("bt_navigator"):
        try:
            files[tree] = backing_up_first(_found(str(navigator.get(TREE) or STOCK_TREE)))
            navigator[TREE] = str(tree)
            told.append("Its recoveries back up before they spin.")
        except (OSError, ParseError) as error:
            told.append(f"warning: put BackUp before Spin in its behaviour tree yourself: {error}")
    files[out] = nav2.text
    if taken := [file for file in files if os.path.lexists(file)]:
        raise InputError(f"{taken[0]} exists, and is left as it is; remove it, or use --out")
    try:
        for file, text in files.items():
            file.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"{error.filename} cannot be written: {error.strerror}") from None
    told += [f"warning: {p.symptom}; {p.remedy}" for p in nav2_problems(settings, nav2.parameters)]
    print(f"Wrote {out}.", *told, f"Start Nav2 with: ros2 launch {launch} map:=MAP", sep="\n")
    return 0


def _found(path: str) -> Path:
    """As the launch system would find it."""
    if not (named := re.match(r"\$\(find-pkg-share (\w+)\)", path)):
        return Path(path)
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    files = (Path(f"{prefix}/share/{named[1]}{path[named.end() :]}") for prefix in prefixes)
    return next(filter(Path.exists, files), Path(path))
