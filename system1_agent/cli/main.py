"""The entry point. Each command is a module with `add_arguments` and `run`."""

import argparse
import sys
from collections.abc import Sequence

from ..vocabulary import InputError
from .commands import add_commands

COMMANDS = {
    "up": "start the agent's nodes",
    "check": "print the settings in force, or name the mistake in a robot file",
    "eval": "score a judge or the planner",
    "train": "fit a model to your own photos or table",
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="system1", description="A reflex layer for robots.")
    add_commands(parser, COMMANDS)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except InputError as error:
        print(f"system1 {options.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
