"""Checks a live robot against its robot file, without moving it. Stand it on open floor, with its
drivers running; the agent itself may be up or not.

example: system1 doctor robot.yaml

It exits with 0 if the robot is fit to drive, and with 1 if not.
"""

import argparse
import json
import re
from functools import partial
from pathlib import Path

from ..deliberation.text import printable
from ..settings import load_settings
from ..setup.doctor import check_robot, needed_topics
from ..setup.draft import GUESS
from ..vocabulary import Mode, warning
from .listening import add_listening_arguments, hear_robot, progress
from .up import add_remap_argument

LONGEST_PROBLEM = 2000
WOULD_BE_FIT = "It will be fit to drive in guard mode. In observe mode it stops for nothing."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="ROBOT_FILE")
    add_remap_argument(parser)
    add_listening_arguments(parser)


def run(options: argparse.Namespace) -> int:
    settings = load_settings(options.config)
    wanted = partial(needed_topics, settings)
    heard = hear_robot(options, wanted, settings)
    problems, load = check_robot(settings, heard, progress)
    file = Path(options.config).expanduser()
    marks = re.findall(f"# {GUESS}:".encode(), file.read_bytes() if file.is_file() else b"")
    if marks:
        symptom = f"{len(marks)} settings are still marked {GUESS}"
        problems.append(warning("robot file", symptom, "check each, and take that word out"))
    is_fit = not any(problem.unfit for problem in problems)
    if options.json:
        found = {
            "problems": [problem._asdict() for problem in problems],
            "judges": [{**judge._asdict(), "share": judge.share} for judge in load.judges],
            "share": load.share,
        }
        print(json.dumps({"fit": is_fit, **found}, indent=2))
    else:
        for line in load.lines():
            print(line)
        for subject, symptom, remedy, unfit in problems:
            told = f"{'FAULT  ' if unfit else 'warning'} {subject}: {symptom}\n        -> {remedy}"
            print(printable(told, LONGEST_PROBLEM))
        fit = WOULD_BE_FIT if settings.mode is Mode.OBSERVE else "Fit to drive."
        print(fit if is_fit else "Not fit to drive.")
    return 0 if is_fit else 1
