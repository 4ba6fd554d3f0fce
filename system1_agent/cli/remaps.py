"""The `--remap` option."""

import argparse

from ..vocabulary import InputError


def add_remap_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--remap", action="append", default=[], metavar="FROM:=TO", help="renames a topic"
    )


def remaps_of(options: argparse.Namespace) -> list[tuple[str, str]]:
    for rule in options.remap:
        if not all(rule.partition(":=")):
            raise InputError(f"--remap takes FROM:=TO, not {rule!r}")
    return [(old, new) for old, _, new in (rule.partition(":=") for rule in options.remap)]
