"""What the proving ground and the test track share: their options, and their folder of scores."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from system1_agent.sim.proving.trials import FIRST_SCORED_SEED, Ledger, Scored, Trial
from system1_agent.vocabulary import InputError

from ._tables import ROOT

ROBOTS = ["demo", "rover", "burger"]


def make_parser(
    command: str, about: str, scenarios: list[str], seeds: int
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=command, description=about, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--robot", nargs="+", default=ROBOTS, help=f"{', '.join(ROBOTS)}, or a robot file")
    add("--scenario", nargs="+", default=scenarios, help=f"{', '.join(scenarios)}, or a file")
    add("--seeds", type=int, default=seeds, help=f"how many of each (default {seeds})")
    add("--first-seed", type=int, default=FIRST_SCORED_SEED, help="lower ones are for tuning")
    add("--debrief", action="store_true", help="run again, and leave every picture and log")
    add("--out", type=Path, default=ROOT / "out/proving", help="the folder for all that is kept")
    add("--json", action="store_true", help="print JSON")
    return parser


def robot_files(options: argparse.Namespace) -> list[Path]:
    names = dict.fromkeys(options.robot)
    files = [ROOT / f"config/{name}.yaml" if name in ROBOTS else Path(name) for name in names]
    for what, paths in (("robots", files), ("scenarios", map(Path, set(options.scenario)))):
        stems = [path.stem for path in paths]
        if twice := [stem for stem in stems if stems.count(stem) > 1]:
            raise InputError(f"two {what} are called {twice[0]}: rename one")
    return files


def run_trials(options: argparse.Namespace, trials: Sequence[Trial]) -> Scored:
    if not trials:
        raise InputError("no such robot has the sensors that those scenarios need")
    return Ledger(options.out, debrief=options.debrief).run(trials)
