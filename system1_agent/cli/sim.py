"""Builds a robot in Gazebo from its robot file, drives it, and tells what the agent decides.

A scenario has its own driver and mode. In a world, the driver heads straight ahead or straight for
--goal, and so it does in a scenario's room if any option of a trip is given. The exit status is 1
if the robot touched anything, fell or missed its goal. No real robot can hear it, unless --join.

examples:
  system1 sim --config robot.yaml --scenario box
  system1 sim --config robot.yaml --world hall.sdf --start 0 0 1.57 --goal 0 8 --record hall_bag
"""

from __future__ import annotations

import argparse
import json
import math
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from ..settings import load_settings
from ..vocabulary import InputError, Pose
from .up import overrides_from

TRIP_OPTIONS = ("start", "goal", "speed", "seconds")
FARTHEST = 10_000.0  # m
SECONDS_TO_GOAL, SECONDS = 100.0, 30.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, place = parser.add_argument, parser.add_mutually_exclusive_group(required=True)
    place.add_argument("--scenario", metavar="NAME", help="a built-in one, or a scenario file")
    place.add_argument("--world", type=Path, metavar="FILE.sdf", help="for Gazebo or Classic")
    place.add_argument("--list", action="store_true", help="print the built-in scenarios")
    add("--config", type=Path, metavar="ROBOT_FILE")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="overrides a setting")
    add("--without", action="append", default=[], metavar="SENSOR", help="leaves a sensor out")
    add("--seed", type=int, default=0, help="for the layout and the hardware's flaws")
    add("--record", type=Path, metavar="BAG", help="a new folder, for an MCAP bag")
    add("--window", action="store_true", help="show Gazebo's window, at real time")
    add("--json", action="store_true", help="print JSON")

    trip = parser.add_argument_group("a trip").add_argument
    anywhere = _number(-FARTHEST, FARTHEST)
    trip("--start", type=anywhere, nargs=3, metavar=("X", "Y", "YAW"), help="m, m and rad")
    trip("--goal", type=anywhere, nargs=2, metavar=("X", "Y"), help="reached within 1 m")
    trip("--speed", type=_number(-5, 5), help="m/s, by default max_speed; 0 for no driver")
    trip("--seconds", type=_number(0.1, math.inf), help="by default 30, or 100 to a goal")

    ros = parser.add_argument_group("with ROS")
    graph = ros.add_mutually_exclusive_group().add_argument
    graph("--nodes", action="store_true", help="run the real nodes, and so the planner")
    graph("--join", action="store_true", help="play only the robot, on your own ROS graph")
    ros.add_argument("--ros-args", nargs=argparse.REMAINDER, help="such as -r __ns:=/robot1")


def run(options: argparse.Namespace) -> int:
    # Imported late, so that --help needs no Gazebo and a missing one is told in a line.
    from ..sim.robot import fitted, load_hardware
    from ..sim.track import load_scenario
    from ..sim.tryout import Tryout
    from ..sim.world import Trip, load_world

    if options.list:
        return _list(options.json)
    _check(options)
    say = partial(print, file=sys.stderr if options.json else sys.stdout, flush=True)
    overrides = overrides_from(options.set)
    whole = load_settings(options.config).changed(overrides)
    settings, notes = fitted(whole, options.without, joins=options.join)
    for note in notes:
        say(f"note: {note}")
    tryout = Tryout(
        hardware=load_hardware(options.config.expanduser()),
        seed=options.seed,
        nodes=options.nodes,
        joins=options.join,
        window=options.window,
        bag=options.record,
        say=say,
    )
    scenario = None if options.world else load_scenario(options.scenario, settings, options.seed)
    if scenario and all(getattr(options, name) is None for name in TRIP_OPTIONS):
        outcome = tryout.scenario(scenario, settings.changed({"mode": scenario.mode} | overrides))
    else:
        wanders = settings.mode == "auto" and not options.goal
        own_speed = 0.0 if wanders else settings.robot.max_speed
        trip = Trip(
            speed=own_speed if options.speed is None else options.speed,
            turn_rate=settings.robot.max_turn_rate,
            seconds=options.seconds or (SECONDS_TO_GOAL if options.goal else SECONDS),
            goal=complex(*options.goal) if options.goal else None,
        )
        start = Pose(*options.start) if options.start else scenario.start if scenario else Pose()
        place = scenario.scene if scenario else load_world(options.world.expanduser())
        try:
            outcome = tryout.trip(place, start, trip, settings)
        except KeyboardInterrupt:
            if options.goal or math.isfinite(trip.seconds):
                raise
            return 0  # it has no other end, and `ros2 launch` would call 130 a death
    if options.json:
        print(json.dumps({"passed": not outcome.failure, **asdict(outcome)}, indent=2))
    else:
        print(outcome)
    return int(bool(outcome.failure))


def _check(options: argparse.Namespace) -> None:
    if options.config is None:
        raise InputError("--config is missing: give the robot file, such as config/demo.yaml")
    if options.seed < 0:
        raise InputError("--seed must be 0 or more")
    if options.goal and options.speed is not None and options.speed < 0:
        raise InputError("--speed must not be negative with --goal, which is driven to forward")
    if options.ros_args is not None and not options.join:
        raise InputError("--ros-args needs --join")


def _list(as_json: bool) -> int:
    from ..settings.robot_file import read_yaml
    from ..sim.track.scenario import scenario_file, scenario_names

    summaries = {name: read_yaml(scenario_file(name))["summary"] for name in scenario_names()}
    lines = (f"{name:20}{summary}" for name, summary in summaries.items())
    print(json.dumps(summaries, indent=2) if as_json else "\n".join(lines))
    return 0


def _number(least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= float(text) <= most:
            raise argparse.ArgumentTypeError(f"must lie between {least:g} and {most:g}, not {text}")
        return float(text)

    return number
