"""Drives the agent and its rivals through the proving ground, and writes out/proving/report.html.

Scores are kept, so a run that was interrupted goes on where it was, and a rival runs again only
when something that it depends on has changed. The whole takes about an hour of one core.

examples: ./run bench
          ./run bench --quick
          ./run bench --robot my_robot.yaml --scenario doorway my_hall.yaml --seeds 5
"""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from system1_agent.sim.isolation import private_graph
from system1_agent.sim.proving.contestants import RIVALS, Contestant
from system1_agent.sim.proving.report import write_report
from system1_agent.sim.proving.tables import Table, tables
from system1_agent.sim.proving.trials import Ledger, Trial, plan, seed_range
from system1_agent.sim.track import Group, scenario_names
from system1_agent.vocabulary import InputError

from ._tables import ROOT, markdown
from ._trials import make_parser, robot_files, run_trials

SIX = ["chair_legs", "soft_object", "drop_at_angle", "crossing", "doorway", "sonar_dead"]
OTHER_TABLES = ROOT / "out/tables"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser("./run bench", __doc__, scenario_names(), seeds=8)
    parser.add_argument("--shared", type=int, default=3, help="seeds for each rival (default 3)")
    parser.add_argument(
        "--quick", action="store_true", help="six episodes; fails on a fall or a contact"
    )
    options = parser.parse_args(arguments)
    if options.quick:
        parser.set_defaults(robot=["demo"], scenario=SIX, seeds=1, first_seed=0, shared=0)
        options = parser.parse_args(arguments)
    report = options.out / ("quick.html" if options.quick else "report.html")
    try:
        with private_graph():
            trials = [each for each in _trials(options) if each.scenario.group != Group.UNSCORED]
            scored = run_trials(options, trials)
        own = list(tables(scored))
        shown = own if options.quick else [*own, *_other_tables()]
        write_report(report, shown, scored, Ledger(options.out))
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


def _trials(options: argparse.Namespace) -> Iterator[Trial]:
    if options.shared < 0:
        raise InputError("--shared goes from 0")
    seeds, names = seed_range(options.first_seed, options.seeds), options.scenario
    shared = seeds[: options.shared]
    for number, robot in enumerate(robot_files(options)):
        yield from plan(robot, Contestant.OURS, names, seeds)
        if not shared:
            continue
        for rival in RIVALS:
            yield from plan(robot, rival, names, shared)
        timed = plan(robot, Contestant.NO_GUARD, names, seeds[len(shared) :])
        yield from (trial for trial in timed if trial.scenario.group is Group.PASS)
        if not number:
            yield from plan(robot, Contestant.NODES, [n for n in SIX if n in names], seeds[:1])


def _other_tables() -> Iterator[Table]:
    """Those that other benchmarks have left."""
    for file in sorted(OTHER_TABLES.glob("*.json")):
        try:
            yield Table(**json.loads(file.read_text(encoding="utf-8")))
        except (ValueError, TypeError):
            print(f"bench: {file} holds no table, and is left out", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
