"""The entry point. Each command is a module with `add_arguments` and `run`."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from ..vocabulary import InputError

# Only the command that is asked for is imported, so none pays for another's libraries.
COMMANDS = {
    "up": "start the agent's nodes",
    "check": "print the settings in force, or name the mistake in a robot file",
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser = argparse.ArgumentParser(prog="system1", description="A reflex layer for robots.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if words[:1] == [name]:
            module = importlib.import_module(f"{__package__}.{name}")
            command.description = module.__doc__
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(words)
    try:
        return int(options.run(options))
    except InputError as error:
        print(f"system1 {options.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
