"""Scores a ranger's judge on a table with its readings and the true distances, in metres.

example: system1 eval range wall.csv --column sonar1 --truth range
"""

import argparse
from dataclasses import asdict

from ..learning import range_scoring
from ..learning.range_scoring import CLOSE, FAR, NEAR
from ..learning.table import read_table
from .scoring import add_rate_argument, add_scoring_arguments, positive, print_score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--column", default="", help="the readings (default: reading, or sonar1)")
    parser.add_argument("--truth", default="", help="the true distances (default: truth, or range)")
    parser.add_argument("--min-range", type=positive, metavar="M", help="(default: 0.02)")
    parser.add_argument("--max-range", type=positive, metavar="M", help="(default: 4)")
    add_rate_argument(parser)
    add_scoring_arguments(parser)


def run(options: argparse.Namespace) -> int:
    table = read_table(options.file)
    log = range_scoring.range_log(table, options.column, options.truth, options.rate)
    said = range_scoring.judged(log, min_range=options.min_range, max_range=options.max_range)
    scores = range_scoring.beside_baselines(log, said)
    lines = [f"{len(log.times)} readings", "", f"{'':16}false echoes  misses   lag (s)  broken"]
    for name, score in scores.items():
        lag = "-" if score.lag is None else f"{score.lag:.2f}"
        counts = f"{score.phantoms:12}{score.misses:8}{lag:>10}{score.broken:8}"
        lines.append(f"{name.replace('_', ' '):16}{counts}")
    lines += [
        "",
        f"A false echo is a sure obstacle under {NEAR} m while the truth is beyond {FAR} m.",
        f"A miss is a reading without one while the truth is under {CLOSE} m.",
    ]
    figures = {
        "readings": len(log.times),
        **asdict(scores.pop("judge")),
        "baselines": {name: asdict(score) for name, score in scores.items()},
    }
    print_score(options, figures, lines, range_scoring.range_outcomes(log, said))
    return 0
