"""The entry point. Each command is a module with `add_arguments` and `run`."""

import argparse
import io
import sys
from collections.abc import Sequence

from ..vocabulary import InputError
from .commands import add_commands

COMMANDS = {
    "up": "start the agent's nodes",
    "check": "print the settings in force, or name the mistake in a robot file",
    "tell": "give the robot a command, an answer, a note or a mission",
    "eval": "score a judge or the planner",
    "train": "fit a model to your own photos or table",
}


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a label
        sys.stdout.reconfigure(errors="backslashreplace")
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
