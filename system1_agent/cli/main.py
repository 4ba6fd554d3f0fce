"""The entry point. Each command is a module with `add_arguments` and `run`."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from .. import __version__
from ..vocabulary import InputError
from ..vocabulary.libraries import remedy_for

COMMANDS = {
    "init": "write a robot file from a running robot or a bag",
    "calibrate": "measure the braking, the delays and the mounts while you drive",
    "check": "print the settings in force, or name the mistake in a robot file",
    "doctor": "check a live robot without moving it",
    "nav2": "set Nav2 up to work with the arbiter",
    "sim": "try a robot file in Gazebo",
    "up": "start the agent's nodes",
    "service": "write a systemd unit that starts the agent at boot",
    "tell": "give the robot a command, an answer, a note or a mission",
    "ui": "serve a live page, for a phone or a browser",
    "mcp": "let a language-model agent see and drive the robot",
    "replay": "run a trace or a bag through the agent again",
    "report": "turn a trace or a bag into one HTML page",
    "habits": "list the robot's habits, or forget them",
    "floors": "list the floors that the camera remembers, or forget them",
    "adapt": "fit the camera's model to a place, from a drive there",
    "encoder": "download the image encoder that takes second looks",
    "eval": "score a judge or the planner",
    "train": "fit a model to your own photos or table",
}


def add_commands(
    parser: argparse.ArgumentParser, summaries: Mapping[str, str], parent: str = ""
) -> None:
    """Each is the module `NAME` or `PARENT_NAME`, with `add_arguments`, and `run` or commands."""
    commands = parser.add_subparsers(
        dest="subject" if parent else "command",
        metavar="SUBJECT" if parent else "COMMAND",
        required=True,
        parser_class=_Command,
    )
    for name, summary in summaries.items():
        commands.add_parser(name, help=summary, module=f"{parent}_{name}" if parent else name)


class _Command(argparse.ArgumentParser):
    """Imports its module only when asked for, so that none pays for another's libraries."""

    def __init__(self, module: str = "", **options: Any) -> None:
        super().__init__(**{"formatter_class": argparse.RawDescriptionHelpFormatter, **options})
        self._module = module

    def parse_known_args(self, *arguments: Any, **options: Any) -> Any:
        if self._module:
            module = importlib.import_module(f"{__package__}.{self._module}")
            self._module, self.description = "", module.__doc__
            module.add_arguments(self)
            self.set_defaults(run=getattr(module, "run", None))
        return super().parse_known_args(*arguments, **options)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="system1",
        description="A reflex layer for robots.",
        epilog="To begin: system1 init robot.yaml. Each command's --help has an example.",
    )
    parser.add_argument("--version", action="version", version=f"system1 {__version__}")
    add_commands(parser, COMMANDS)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a label
        sys.stdout.reconfigure(errors="backslashreplace")
    options = argparse.Namespace()
    try:
        make_parser().parse_args(arguments, options)
        return int(options.run(options))
    except InputError as error:
        return _refuse(options, str(error))
    except ModuleNotFoundError as error:
        if (remedy := remedy_for(error)) is None:
            raise
        return _refuse(options, f"it needs {error.name}; {remedy}")
    except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130


def _refuse(options: argparse.Namespace, why: str) -> int:
    print(f"system1 {options.command}: {why}", file=sys.stderr)
    return 2
