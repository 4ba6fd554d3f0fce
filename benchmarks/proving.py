"""Drives the agent and its rivals through the proving ground, and writes out/proving/report.html.

Scores are kept, so a run that was interrupted goes on where it was, and a rival runs again only
when something that it depends on has changed. The whole takes some three hours of one core.

examples: ./run bench
          ./run bench --quick
          ./run bench --robot my_robot.yaml --scenario doorway my_hall.yaml --seeds 5
"""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from system1_agent.sim.isolation import private_graph
from system1_agent.sim.track import Group, scenario_names
from system1_agent.vocabulary import InputError

from ._proving.contestants import RIVALS, Contestant
from ._proving.report import write_report
from ._proving.tables import ResultTable, tables
from ._proving.trials import FIRST_SCORED_SEED, ScoreCache, Trial, plan, seed_range
from ._tables import ROOT, markdown

ROBOTS = ["demo", "rover", "burger", "turtlebot4", "jetbot"]
SIX = ["chair_legs", "soft_object", "drop_at_angle", "crossing", "doorway", "sonar_dead"]
OTHER_TABLES = ROOT / "out/tables"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.quick:
        parser.set_defaults(robot=["demo"], scenario=SIX, seeds=1, first_seed=0, shared=0)
        options = parser.parse_args(arguments)
    report = options.out / ("quick.html" if options.quick else "report.html")
    try:
        with private_graph():
            trials = [each for each in _trials(options) if each.scenario.group != Group.UNSCORED]
            if not trials:
                raise InputError("no such robot has the sensors that those scenarios need")
            scored = ScoreCache(options.out, debrief=options.debrief).run(trials)
        own = list(tables(scored))
        shown = own if options.quick else [*own, *_other_tables()]
        write_report(report, shown, scored, ScoreCache(options.out))
    except (InputError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    if options.json:
        episodes = [{**trial.labels, **asdict(score)} for trial, score in scored]
        print(json.dumps({"tables": [asdict(t) for t in own], "episodes": episodes}, indent=2))
    for table in () if options.json else own:
        print(f"## {table.title}\n\n{table.note}\n\n{markdown(table.columns, table.rows)}\n")
    print(f"The report is {report}", file=sys.stderr)
    return int(options.quick and any(score.fell or score.drove_into for _, score in scored))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./run bench",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add, scenarios = parser.add_argument, scenario_names()
    add("--robot", nargs="+", default=ROBOTS, help=f"{', '.join(ROBOTS)}, or a robot file")
    add("--scenario", nargs="+", default=scenarios, help=f"{', '.join(scenarios)}, or a file")
    add("--seeds", type=int, default=8, help="how many of each (default 8)")
    add("--first-seed", type=int, default=FIRST_SCORED_SEED, help="lower ones are for tuning")
    add("--debrief", action="store_true", help="run again, and leave every picture and log")
    add("--out", type=Path, default=ROOT / "out/proving", help="the folder for all that is kept")
    add("--json", action="store_true", help="print JSON")
    add("--shared", type=int, default=2, help="seeds for each rival (default 2)")
    add("--quick", action="store_true", help="six episodes; fails on a fall or a contact")
    return parser


def _robot_files(options: argparse.Namespace) -> list[Path]:
    names = dict.fromkeys(options.robot)
    files = [ROOT / f"config/{name}.yaml" if name in ROBOTS else Path(name) for name in names]
    for what, paths in (("robots", files), ("scenarios", map(Path, set(options.scenario)))):
        stems = [path.stem for path in paths]
        if twice := [stem for stem in stems if stems.count(stem) > 1]:
            raise InputError(f"two {what} are called {twice[0]}: rename one")
    return files


def _trials(options: argparse.Namespace) -> Iterator[Trial]:
    if options.shared < 0:
        raise InputError("--shared goes from 0")
    seeds, names = seed_range(options.first_seed, options.seeds), options.scenario
    shared = seeds[: options.shared]
    for robot in _robot_files(options):
        yield from plan(robot, Contestant.OURS, names, seeds)
        again = [] if options.quick else plan(robot, Contestant.SECOND_PASS, names, seeds)
        yield from (trial for trial in again if trial.scenario.group is Group.PASS)
        if not shared:
            continue
        for rival in RIVALS:
            yield from plan(robot, rival, names, shared)
        timed = plan(robot, Contestant.NO_GUARD, names, seeds[len(shared) :])
        yield from (trial for trial in timed if trial.scenario.group is Group.PASS)
        if robot == ROOT / "config/demo.yaml":
            yield from plan(robot, Contestant.NODES, [n for n in SIX if n in names], seeds[:1])


def _other_tables() -> Iterator[ResultTable]:
    """Those that other benchmarks have left."""
    for file in sorted(OTHER_TABLES.glob("*.json")):
        try:
            yield ResultTable(**json.loads(file.read_text(encoding="utf-8")))
        except (ValueError, TypeError):
            print(f"bench: {file} holds no table, and is left out", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
