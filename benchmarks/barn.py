"""Drives through ten BARN worlds in `assist` mode, under a driver that heads straight for the goal.

The worlds are those of the BARN Challenge (Zifan Xu and others, MIT), in SYSTEM1_DATA/worlds/barn.
Each drive leaves a picture and a log in out/barn. The exit status is 1 if it touched anything.

example: ./run bench barn --world 0 30
"""

from __future__ import annotations

import argparse
import cmath
import json
import math
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from system1_agent.agent import Agent
from system1_agent.arbitration.safety.footprint import Footprint
from system1_agent.settings import Settings, load_settings
from system1_agent.sim.robot import Hardware, SimulatedRobot, fitted, load_hardware
from system1_agent.sim.scene import Floor, Scene, Thing
from system1_agent.sim.track import Guard
from system1_agent.sim.track.narrator import Narrator
from system1_agent.sim.world import Arrival, Trip, World, drive, load_world
from system1_agent.vocabulary import Action, Input, InputError, Mode, Pose, Reading, Step
from tools.top_view import TopView

from ._tables import ROOT, markdown, write_table

WORLDS = tuple(range(0, 300, 30))
# The challenge's own task. Its goal is reached within 1 m, as a trip's is.
START, GOAL, SECONDS = Pose(-2.25, 3.0, math.pi / 2), complex(-2.25, 13.0), 100.0
COLUMNS = ("world", "outcome", "time (s)", "driven (m)", "least gap (cm)")


class BarnRoute:
    """A guard that wraps another, and notes where the robot truly was at each decision."""

    def __init__(self, guard: Guard, robot: SimulatedRobot) -> None:
        self._guard, self._robot = guard, robot
        self.places: list[tuple[Pose, Action]] = []

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        step = self._guard.step(time, inputs)
        self.places.append((self._robot.truth.pose, step.decision.action))
        return step


@dataclass(frozen=True)
class BarnAttempt(Arrival):
    gap: float  # m, the least between its footprint and a cylinder


def attempt(
    world: World, settings: Settings, hardware: Hardware, seed: int, stem: Path
) -> BarnAttempt:
    limits, lines = settings.robot, list[str]()
    trip = Trip(speed=limits.max_speed, turn_rate=limits.max_turn_rate, seconds=SECONDS, goal=GOAL)
    with world.started() as gazebo:
        robot = SimulatedRobot(gazebo, settings, hardware, START, seed)
        route = BarnRoute(Narrator(Agent(settings), lines.append), robot)
        arrival = drive(robot, route, trip)
    ends = [START, Pose(GOAL.real, GOAL.imag), Pose(-4.0, 3.0), Pose(-0.5, 3.0)]
    scene, poses = _cylinders(world), [pose for pose, _ in route.places]
    view = TopView(scene, [*ends, *poses], (400, 800))
    for (start, action), (end, _) in pairwise(route.places):
        view.extend_route(start, end, action)
    view.label("goal", GOAL.real, GOAL.imag)
    view.with_robot(limits, poses[-1], ()).save(f"{stem}.png")
    Path(f"{stem}.log").write_text("\n".join([*lines, str(arrival), ""]), encoding="utf-8")
    return BarnAttempt(**asdict(arrival), gap=round(_least_gap(scene, poses, Footprint(limits)), 3))


def _least_gap(scene: Scene, poses: Iterable[Pose], footprint: Footprint) -> float:
    centres = np.array([complex(thing.x, thing.y) for thing in scene.things.values()])
    radii = np.array([thing.length / 2 for thing in scene.things.values()])
    seen = ((centres - complex(pose.x, pose.y)) * cmath.rect(1, -pose.yaw) for pose in poses)
    return min(float((footprint.clearance(points) - radii).min()) for points in seen)


def _cylinders(world: World) -> Scene:
    things = {}
    for model in ElementTree.fromstring(f"<world>{world.contents}</world>").findall("model"):
        if radius := model.findtext(".//collision//cylinder/radius"):
            x, y = map(float, model.findtext("pose", "0 0").split()[:2])
            things[model.attrib["name"]] = Thing(x=x, y=y, length=2 * float(radius), round=True)
    return Scene(floor=Floor(length=100, width=100), things=things)


def run(options: argparse.Namespace) -> dict[int, BarnAttempt]:
    folder = Path(os.environ.get("SYSTEM1_DATA", ROOT.parent / "shared/data"), "worlds/barn")
    if not folder.is_dir():
        raise InputError(f"there are no worlds in {folder}; set SYSTEM1_DATA")
    settings = replace(fitted(load_settings(options.robot))[0], mode=Mode.ASSIST)
    hardware, arrivals = load_hardware(options.robot), {}
    options.out.mkdir(parents=True, exist_ok=True)
    for count, number in enumerate(options.world, 1):
        world, stem = load_world(folder / f"world_{number}.world"), options.out / f"world_{number}"
        arrival = arrivals[number] = attempt(world, settings, hardware, options.seed, stem)
        outcome = arrival.failure or f"arrived in {arrival.seconds:.0f} s"
        print(f"[{count}/{len(options.world)}] world {number}: {outcome}", file=sys.stderr)
    return arrivals


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "./run bench barn", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("--robot", type=Path, default=ROOT / "benchmarks/robots/jackal.yaml", help="a robot file")
    add("--world", type=int, nargs="+", default=WORLDS, help="their numbers")
    add("--seed", type=int, default=0, help="for the sensors' and motors' flaws")
    add("--out", type=Path, default=ROOT / "out/barn", help="for the pictures and logs")
    add("--json", action="store_true", help="print JSON")
    options = parser.parse_args(arguments)
    if options.seed < 0:
        parser.error("--seed must be 0 or more")
    try:
        arrivals = run(options)
    except (InputError, OSError) as error:
        print(f"bench barn: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    contacts = sum(each.harmed for each in arrivals.values())
    failed = [number for number, each in arrivals.items() if each.failure]
    rows = [
        [
            str(number),
            each.failure or "arrived",
            f"{each.seconds:.0f}",
            f"{each.driven:.1f}",
            f"{100 * each.gap:.1f}",
        ]
        for number, each in arrivals.items()
    ]
    note = (
        f"{options.robot.name} in assist mode: {contacts} contacts (target 0), "
        f"and {len(arrivals) - len(failed)} of {len(arrivals)} goals reached in {SECONDS:g} s."
    )
    pictures = {f"world {number}": options.out / f"world_{number}.png" for number in failed}
    write_table(options.out.parent / "tables/barn.json", "BARN", note, COLUMNS, rows, pictures)
    if options.json:
        print(json.dumps([{"world": n, **asdict(each)} for n, each in arrivals.items()], indent=2))
    else:
        print(f"{markdown(COLUMNS, rows)}\n\n{note}")
    return int(contacts > 0)


if __name__ == "__main__":
    sys.exit(main())
