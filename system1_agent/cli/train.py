"""Fits a model to your own data, and reports on the part that was held out.

example: system1 train camera photos
"""

import argparse

from .main import add_commands

SUBJECTS = {
    "camera": "from folders of photos",
    "features": "from a table with a column of labels",
    "ensemble": "from several models, and data that is new to them",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_commands(parser, SUBJECTS, "train")
