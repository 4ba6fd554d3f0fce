"""Drives both robots through the test track's scenarios, and prints how many seeds each passed.

Scores are kept in out/proving, and shared with the proving ground, so a run that was interrupted
goes on where it was. Each failed episode leaves a picture and a log there.

example: ./run bench track --robot rover --scenario box glass --seeds 3
"""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from system1_agent.sim.proving.contestants import Contestant
from system1_agent.sim.proving.score import Score
from system1_agent.sim.proving.trials import Scored, plan, seed_range
from system1_agent.sim.track import track_names
from system1_agent.vocabulary import InputError

from ._tables import markdown
from ._trials import make_parser, robot_files, run_trials

COLUMNS = ["robot", "scenario", "passed", "gap (cm)", "speed kept (%)", "time (s)"]


def main(arguments: Sequence[str] | None = None) -> int:
    options = make_parser("./run bench track", __doc__, track_names(), 10).parse_args(arguments)
    try:
        seeds = seed_range(options.first_seed, options.seeds)
        plans = (plan(r, Contestant.OURS, options.scenario, seeds) for r in robot_files(options))
        scored = run_trials(options, [trial for each in plans for trial in each])
    except (InputError, OSError) as error:
        print(f"bench track: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    if options.json:
        print(json.dumps([{**trial.labels, **asdict(score)} for trial, score in scored], indent=2))
    else:
        print(markdown(COLUMNS, list(_rows(scored))))
    return int(any(score.track_failure for _, score in scored))


def _rows(scored: Scored) -> Iterator[list[str]]:
    table: dict[tuple[str, str], list[Score]] = {}
    for trial, score in scored:
        table.setdefault((trial.robot, trial.family), []).append(score)
    for names, scores in table.items():
        yield [
            *names,
            f"{sum(not each.track_failure for each in scores)}/{len(scores)}",
            _span([100 * each.gap for each in scores if each.gap is not None]),
            _span([100 * each.pace for each in scores if each.pace is not None]),
            _span([each.seconds for each in scores]),
        ]


def _span(values: list[float]) -> str:
    ends = (f"{end(values):.0f}" for end in (min, max) if values)
    return " to ".join(dict.fromkeys(ends))


if __name__ == "__main__":
    sys.exit(main())
