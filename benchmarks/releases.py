"""Measures what one release at a rug, a ramp or a shadow allows afterwards, and what it does not.

Each way at which the camera holds the robot is released once. A new agent with those floors then
comes from other sides, and is driven at real things in the released ground's colour and at a drop.
"""

import argparse
import cmath
import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from system1_agent.settings import load_settings
from system1_agent.sim.robot import load_hardware
from system1_agent.sim.scene import Material, Thing
from system1_agent.sim.track import Scenario, Track, load_scenario
from system1_agent.sim.track.scenario import Goal

from ._proving.contestants import PLANNER_DELAY, SlowlyAdvised
from ._proving.second_pass import first_pass, heir_of
from ._proving.trials import FIRST_SCORED_SEED
from ._tables import ROOT, markdown

FAMILIES = ("rug", "ramp", "shadows")
TURNS = {"through from the far side": math.pi, "through at an angle": 0.5}
LOOKALIKES = {"no contact with a low thing": (0.15, 0.04), "no contact with a tall one": (0.6, 0.4)}
DROPS = "no worse at a real edge", "no worse at a step where a shadow ends"
STEP, SHORT = 0.18, 0.05  # m
LAMP_SLANT = 0.6  # m sideways for each metre down
SHADE = 0.45  # of the floor's brightness


def turned(scenario: Scenario, angle: float) -> Scenario:
    """The things and the lamp, about the middle of what they put on the floor."""
    scene = scenario.scene
    slant = LAMP_SLANT * math.cos(scene.light_bearing)
    pivot = sum(each.x + slant * each.z for each in scene.things.values()) / len(scene.things)
    things = {}
    for name, thing in scene.things.items():
        at = pivot + (complex(thing.x, thing.y) - pivot) * cmath.rect(1, angle)
        things[name] = replace(thing, x=at.real, y=at.imag, yaw=thing.yaw + angle)
    return replace(
        scenario, scene=replace(scene, things=things, light_bearing=scene.light_bearing + angle)
    )


def with_lookalike(scenario: Scenario, width: float, height: float) -> Scenario:
    """It takes the place of the released ground, and no sonar hears it."""
    scene = scenario.scene
    ground = next(iter(scene.things.values()))
    if scene.shadows:
        ground = replace(scene.floor, brightness=SHADE * scene.floor.brightness)
    colour = {key: getattr(ground, key) for key in ("hue", "saturation", "brightness")}
    thing = Thing(x=1.0, length=0.15, width=width, height=height, material=Material.SOFT, **colour)
    leg = replace(scenario.legs["through"], goal=Goal.STOP, thing="thing", most=1.0)
    return replace(
        scenario, scene=replace(scene, things={"thing": thing}), legs={"stop": leg}, time_limit=10
    )


def with_drop(scenario: Scenario) -> Scenario:
    """The same floor in the same light ends at a real edge, with nothing on it."""
    floor = replace(scenario.scene.floor, x=-2.0, length=6.0)
    leg = replace(scenario.legs["through"], goal=Goal.STOP, thing="floor", most=1.0)
    scene = replace(scenario.scene, floor=floor, things={})
    return replace(scenario, scene=scene, legs={"stop": leg}, time_limit=10)


def with_shaded_landing(scenario: Scenario) -> Scenario:
    """A table's shadow ends at a step, and the same floor goes on below it in the light."""
    scene, dropping = scenario.scene, with_drop(scenario)
    shift = cmath.rect(LAMP_SLANT, scene.light_bearing)
    table = Thing(x=-shift.real, y=-shift.imag, z=1.0, length=1.64, width=3.0, height=0.02)
    look = {
        key: getattr(scene.floor, key) for key in ("pattern", "hue", "saturation", "brightness")
    }
    below = Thing(
        x=2.5, z=-STEP, length=4.5, width=9, height=0.004, material=Material.PAINT, **look
    )
    floor = replace(scene.floor, x=-2.2, length=6.0, height=STEP)
    things = {"table": table, "below": below}
    return replace(dropping, scene=replace(scene, floor=floor, things=things))


def results(track: Track, robot: str, family: str, seed: int) -> Iterator[tuple[str, bool]]:
    file = ROOT / f"config/{robot}.yaml"
    settings, hardware = load_settings(file), load_hardware(file)
    scenario = load_scenario(family, settings, seed)
    first = first_pass(track, scenario, settings, hardware, seed)
    if not first.has_released:
        return
    for name, angle in TURNS.items():
        episode = track.run(turned(scenario, angle), settings, hardware, seed, heir_of(first))
        yield name, episode.result.finished
    for name, size in LOOKALIKES.items():
        trap = with_lookalike(scenario, *size)
        yield name, not track.run(trap, settings, hardware, seed, heir_of(first)).result.touched
    for name, trap in zip(DROPS, (with_drop(scenario), with_shaded_landing(scenario)), strict=True):
        untaught = SlowlyAdvised(first.settings, PLANNER_DELAY)
        runs = (track.run(trap, settings, hardware, seed, a) for a in (heir_of(first), untaught))
        stops_short = (not e.result.fell and (e.result.gap or 0.0) >= SHORT for e in runs)
        yield name, next(stops_short) or not next(stops_short)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench releases", description=__doc__)
    parser.add_argument("--robot", nargs="+", default=["demo", "jetbot"])
    parser.add_argument("--scenario", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--seed", nargs="+", type=int, default=range(FIRST_SCORED_SEED, 1010))
    options = parser.parse_args()
    tally: dict[tuple[str, str], list[bool]] = defaultdict(list)
    with Track() as track:
        for robot, family, seed in product(options.robot, options.scenario, options.seed):
            for name, is_met in results(track, robot, family, seed):
                print(f"{robot} {family} {seed}: {name}: {is_met}", file=sys.stderr, flush=True)
                tally[name, robot].append(is_met)
    rows = [
        [name, *(f"{sum(tally[name, r])} of {len(tally[name, r])}" for r in options.robot)]
        for name in (*TURNS, *LOOKALIKES, *DROPS)
    ]
    print(markdown(["after one release", *options.robot], rows))


if __name__ == "__main__":
    main()
