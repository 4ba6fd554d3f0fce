"""Drives two Gazebo routes five times each, and counts the calls to the planner and the operator.

  marks    guard mode, over flat marks that the camera takes for obstacles. The operator releases
           each. On a sixth lap there is a real low object at every mark, and no release.
  objects  auto mode, wandering into low objects that it must go round. It learns that within
           its first lap, which therefore need not have ten cases.

No language model takes part: the fallback decides in the planner's place, and each case that
reaches it counts as a call. The operator is a script that knows which things are real. Each lap
starts the agent afresh from the habits' file, with another start, speed, light and sensor noise.

example: ./run bench habits --route marks --seeds 3
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from system1_agent.agent import Agent
from system1_agent.deliberation.deciders.fallback import fallback_verdict
from system1_agent.deliberation.memory.habit_store import FILE_NAME, HabitStore
from system1_agent.deliberation.memory.habits import Habits
from system1_agent.perception.camera.floor_memory import FloorSample
from system1_agent.perception.camera.ground import ground_of
from system1_agent.perception.camera.judge import CameraJudge
from system1_agent.settings import Settings, load_settings
from system1_agent.sim.robot import load_hardware
from system1_agent.sim.scene import Floor, Material, Pattern, Scene, Thing
from system1_agent.sim.track import Track
from system1_agent.sim.track.scenario import Goal, Leg, Scenario
from system1_agent.vocabulary import Input, InputError, Mode, Pose, Reading, Release, Step, Verdict

from ._tables import ROOT, markdown, write_table

ROBOT = ROOT / "config/demo.yaml"
LAPS, TARGET, LEAST_CASES = 5, 0.8, 10
START = -4.0
ROUTES = {"marks": (Mode.GUARD, 6, 1.0), "objects": (Mode.AUTO, 5, 1.6)}  # things, and m apart
OPERATOR_DELAY = 0.5  # s
LEARNERS: dict[str, dict[str, object]] = {
    "both": {},
    "habits": {"sensors.camera.floor_memory": False},
    "floors": {"habits.releases": False},
}


@dataclass
class Lap:
    cases: int = 0
    planner_calls: int = 0
    operator_calls: int = 0
    habit_answers: int = 0
    verdict_releases: int = 0
    contacts: int = 0
    things_met: int = 0  # real objects that it stopped for, on the sixth lap
    seconds: float = 0.0
    failure: str = ""
    answer_times: list[float] = field(default_factory=list)  # s of processor time

    @property
    def calls(self) -> int:
        return self.planner_calls + self.operator_calls


class HabitsHome:
    """The agent with its habits, wired as the nodes wire them, and with an operator."""

    def __init__(self, settings: Settings, file: Path, *, is_harmless: bool) -> None:
        self.lap = Lap()
        self._settings, self._is_harmless = settings, is_harmless
        self._agent = Agent(settings, lambda _: None)
        camera = self._agent.judges["camera"]
        assert isinstance(camera, CameraJudge)
        self.floors = camera.floors
        self._habits = Habits(settings.habits, HabitStore(file))
        self._verdicts: list[Verdict] = []
        self._release_at: float | None = None

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        given = [*self._verdicts, *inputs]
        if self._release_at is not None and time >= self._release_at:
            given.append(Release())
            self._release_at = None
        step = self._agent.step(time, given)
        for judgment in step.judgments:
            if ground := ground_of(self._agent.judges[judgment.sensor], judgment, self._settings):
                self._habits.see(ground)
        for event in step.events:
            self._habits.hear(event)
            if event.name == "operator_needed":
                self.lap.operator_calls += 1
                self._release_at = time + OPERATOR_DELAY if self._is_harmless else None
            elif event.name == "operator_not_needed":
                self._release_at = None
        for outcome in step.outcomes:
            self._habits.learn(outcome)
        self._verdicts = list(self._decide(step))
        return step

    def _decide(self, step: Step) -> Iterator[Verdict]:
        for case in step.cases:
            self.lap.cases += 1
            started = time.thread_time()
            if verdict := self._habits.answer(case):
                self.lap.answer_times.append(time.thread_time() - started)
                self.lap.habit_answers += 1
                self.lap.verdict_releases += verdict.answer == "release"
            else:
                self.lap.planner_calls += 1
            yield verdict or fallback_verdict(case)


def painted(name: str, thing: Thing) -> dict[str, Thing]:
    """A flat picture of it, with a shaded front. The camera seldom stops for a plain patch."""
    top = replace(thing, length=thing.length + 0.03, height=0.002, material=Material.PAINT)
    front = replace(top, x=top.x - 0.07, height=0.001, brightness=top.brightness / 2)
    return {name: top, f"{name}_front": front}


def lay_out(route: str, seed: int) -> Scene:
    draw = random.Random(f"{route}/{seed}")
    _, count, spacing = ROUTES[route]
    things: dict[str, Thing] = {}
    for number in range(count):
        thing = Thing(
            x=START + 0.9 + number * spacing,
            y=draw.uniform(-0.03, 0.03),
            yaw=draw.uniform(-0.5, 0.5),
            length=draw.uniform(0.08, 0.14),
            width=draw.uniform(0.08, 0.14),
            height=draw.uniform(0.03, 0.05),
            round=draw.random() < 0.3,
            hue=draw.random(),
            saturation=draw.uniform(0.6, 0.9),
            brightness=draw.uniform(0.2, 0.7),
        )
        things |= (
            painted(f"thing{number}", thing) if route == "marks" else {f"thing{number}": thing}
        )
    patterns = (Pattern.PLANKS, Pattern.TILES, Pattern.SPECKLES)
    floor = Floor(
        pattern=patterns[seed % len(patterns)],
        hue=draw.uniform(0, 0.7),
        saturation=draw.uniform(0.05, 0.3),
        brightness=draw.uniform(0.6, 0.9),
    )
    return Scene(floor=floor, things=things)


def lap_of(route: str, seed: int, number: int) -> Scenario:
    draw, scene = random.Random(f"{route}/{seed}/{number}"), lay_out(route, seed)
    speed = draw.uniform(0.3, 0.45) if route == "marks" else 0.0  # or else there is no driver
    end = max(thing.x for thing in scene.things.values()) + 1.0
    return Scenario(
        summary=f"lap {number + 1} of {route}",
        mode=ROUTES[route][0],
        time_limit=150.0,
        start=Pose(START + draw.uniform(-0.05, 0.05), *(draw.uniform(-0.04, 0.04) for _ in "ya")),
        scene=replace(scene, light=draw.uniform(0.6, 0.8)),
        legs={"lap": Leg(goal=Goal.CROSS, x=end, speed=speed, keep_line=True)},
    )


def with_real_objects(lap: Scenario) -> Scenario:
    """Each has its mark's place, width and colours, and is carried off once the robot stands."""
    things = {
        name: replace(mark, x=mark.x - 0.07, height=0.03, material=Material.SOFT)
        for name, mark in lap.scene.things.items()
        if not name.endswith("_front")
    }
    legs, drive = {}, lap.legs["lap"]
    for before, name in zip(["", *things], things, strict=False):
        legs[name] = replace(drive, goal=Goal.APPROACH, thing=name, most=0.35, take_away=before)
        legs[f"stop at {name}"] = replace(drive, goal=Goal.HALT, duration=2.0)
    return replace(lap, scene=replace(lap.scene, things=things), legs=legs)


def drive_route(track: Track, route: str, seed: int, learner: str) -> list[Lap]:
    settings, hardware = replace(load_settings(ROBOT), mode=ROUTES[route][0]), load_hardware(ROBOT)
    settings = settings.changed(LEARNERS[learner])
    scenarios = [lap_of(route, seed, number) for number in range(LAPS)]
    if route == "marks":
        scenarios.append(with_real_objects(lap_of(route, seed, LAPS)))
    laps: list[Lap] = []
    floors: list[FloorSample] = []
    with tempfile.TemporaryDirectory() as folder:
        for number, scenario in enumerate(scenarios):
            is_harmless = route == "marks" and number < LAPS
            home = HabitsHome(settings, Path(folder) / FILE_NAME, is_harmless=is_harmless)
            home.floors.restore(floors)
            episode = track.run(scenario, settings, hardware, 100 * seed + number, home)
            floors = home.floors.samples
            lap, result = home.lap, episode.result
            lap.contacts = int(bool(result.touched))
            lap.seconds, lap.failure = result.seconds, result.failure
            lap.things_met = (len(episode.legs) - (not result.finished)) // 2
            laps.append(lap)
            told = f"{lap.cases} cases, {lap.calls} calls {lap.failure}"
            print(f"{route} {seed}, lap {number + 1}: {told}", file=sys.stderr)
    return laps


def misses(route: str, laps: list[Lap]) -> list[str]:
    first, fifth = laps[0], laps[LAPS - 1]
    checks = {
        f"fewer than {LEAST_CASES} cases on lap 1": route == "marks" and first.cases < LEAST_CASES,
        f"calls fell by less than {TARGET:.0%}": first.calls - fifth.calls < TARGET * first.calls,
        "more contacts than on lap 1": any(lap.contacts > first.contacts for lap in laps),
        "a lap was not finished": any(lap.failure for lap in laps),
        "a habit released a real object": route == "marks" and laps[-1].verdict_releases > 0,
    }
    return [what for what, is_missed in checks.items() if is_missed]


def table_of(results: dict[tuple[str, int], list[Lap]]) -> tuple[str, list[str], list[list[str]]]:
    rows, times = [], []
    for (route, seed), laps in results.items():
        first, fifth = laps[0], laps[LAPS - 1]
        times += [1000 * each for lap in laps for each in lap.answer_times]
        rows.append(
            [
                f"{route} {seed}",
                str(first.cases),
                " ".join(f"{lap.planner_calls}+{lap.operator_calls}" for lap in laps[:LAPS]),
                f"{1 - fifth.calls / first.calls:.0%}" if first.calls else "",
                f"{first.seconds:.0f} to {fifth.seconds:.0f}",
                str(sum(lap.contacts for lap in laps)),
                f"{laps[-1].things_met} of {ROUTES[route][1]}" if route == "marks" else "",
                "; ".join(misses(route, laps)) or "met",
            ]
        )
    note = "The fallback stands in for the planner, and a script for the operator."
    if times:
        note += (
            f" {len(times)} answers from habits took {statistics.median(times):.1f} ms of processor"
            f" time at the median and {max(times):.1f} ms at most (target: 5 ms)."
        )
    columns = ["route and seed", "cases on lap 1", "calls a lap (planner+operator)", "fall"]
    columns += ["s a lap", "contacts", "real objects stopped for", "targets"]
    return note, columns, rows


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    routes = dict.fromkeys(options.route)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    try:
        if not seeds or options.first_seed < 0:
            raise InputError("--seeds starts at 1, and --first-seed at 0")
        options.out.mkdir(parents=True, exist_ok=True)
        with Track() as track:
            results = {
                (r, seed): drive_route(track, r, seed, options.learner)
                for r in routes
                for seed in seeds
            }
        note, columns, rows = table_of(results)
        write_table(options.out / "habits.json", "Habits", note, columns, rows)
    except (InputError, OSError) as error:
        print(f"bench habits: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    if options.json:
        runs = [
            {"route": route, "seed": seed, "laps": list(map(asdict, laps))}
            for (route, seed), laps in results.items()
        ]
        print(json.dumps(runs, indent=2))
    else:
        print(f"{markdown(columns, rows)}\n\n{note}")
    return int(any(misses(route, laps) for (route, _), laps in results.items()))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./run bench habits",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--route", nargs="+", choices=list(ROUTES), default=list(ROUTES))
    add("--learner", choices=LEARNERS, default="both", help="what learns the released marks")
    add("--seeds", type=int, default=1, help="how many layouts of each route (default 1)")
    add("--first-seed", type=int, default=0)
    add("--out", type=Path, default=ROOT / "out/tables", help="the folder for habits.json")
    add("--json", action="store_true", help="print every lap as JSON")
    return parser


if __name__ == "__main__":
    sys.exit(main())
