"""Scores the IMU's judge on one robot's logs, learning first from those without collisions.

Rows that have a value in a column `window` hold one collision for each value. All others are
taken for ordinary driving.

example: system1 eval imu driving.csv collisions.csv
"""

import argparse
from dataclasses import asdict, replace

from ..learning import imu_scoring
from ..learning.imu_scoring import BROKEN, DEFAULTS
from ..learning.table import read_table
from ..vocabulary import InputError
from .scoring import add_rate_argument, add_scoring_arguments, positive, print_score

UNITS = ("acceleration_unit", "rate_unit")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument(
        "--sensitivity", type=positive, default=1.0, help="the setting of that name (default: 1)"
    )
    parser.add_argument(
        "--rate-unit",
        choices=("rad/s", "deg/s"),
        default="rad/s",
        help="for a robot that turns too slowly for deg/s to be recognised",
    )
    add_rate_argument(parser)
    add_scoring_arguments(parser)


def run(options: argparse.Namespace) -> int:
    by_file = {file: imu_scoring.imu_log(read_table(file), options.rate) for file in options.files}
    names = sorted(by_file, key=lambda file: any(by_file[file].windows))
    logs = [by_file[file] for file in names]
    given = replace(DEFAULTS, sensitivity=options.sensitivity, rate_unit=options.rate_unit)
    said, settings = imu_scoring.judged(logs, given)
    units = {key: getattr(settings, key) for key in UNITS}
    lines = [
        f"This data is in {unit}: set {key}: {unit} for this sensor in the robot file."
        for key, unit in units.items()
        if unit != getattr(DEFAULTS, key)
    ]
    if all(logs[0].windows):
        lines.append("It takes these collisions for the robot's normal: add a log of its driving.")
    files = {}
    for file, log, of_log in zip(names, logs, said, strict=True):
        if all(one.label == BROKEN for one in of_log):
            raise InputError(f"{file}: {of_log[-1].reason}")
        score = imu_scoring.score_imu(log, of_log)
        files[file] = asdict(score)
        lines.append(f"{file}: {score.seconds:.0f} s, false impacts: {score.false_impacts}")
        if score.collisions:
            share = score.caught / score.collisions
            lines.append(f"  caught {score.caught} of {score.collisions} collisions ({share:.0%})")
        for label, count in score.stretches.items():
            first = next(at for at, one in enumerate(of_log) if one.label == label)
            when = f"first at {log.times[first]:.1f} s: {of_log[first].reason}"
            lines.append(f"  {label} x {count}, {when}")
    print_score(options, {**units, "files": files}, lines, imu_scoring.imu_outcomes(logs, said))
    return 0
