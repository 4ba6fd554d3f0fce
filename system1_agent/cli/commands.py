"""Commands that are imported only when asked for, so that none pays for another's libraries."""

import argparse
import importlib
from collections.abc import Mapping
from typing import Any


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
