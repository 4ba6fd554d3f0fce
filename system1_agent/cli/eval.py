"""Scores a judge on recorded data, or the planner on cases.

example: system1 eval camera photos/kitchen
"""

import argparse

from .main import add_commands

SUBJECTS = {
    "camera": "on folders of labelled photos",
    "features": "on a table with a column of labels",
    "range": "on a table of readings and true distances",
    "imu": "on a table of readings",
    "planner": "on cases whose good answers are known",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_commands(parser, SUBJECTS, "eval")
