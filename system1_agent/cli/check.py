"""Prints the settings in force, defaults included, or names the mistake in a robot file.

example: system1 check robot.yaml
"""

import argparse
import json
import sys

import yaml

from ..settings import load_settings
from ..setup.coverage_problems import guard_problems


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="ROBOT_FILE")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    loaded = load_settings(options.config)
    for problem in guard_problems(loaded):
        print(f"warning: {problem.symptom}; {problem.remedy}", file=sys.stderr)
    settings = loaded.to_dict()
    if options.json:
        print(json.dumps(settings, indent=2))
    else:
        print(yaml.safe_dump({"/**": {"ros__parameters": settings}}, sort_keys=False), end="")
    return 0
