"""The `--remap` option."""

import argparse
import re

from ..vocabulary import InputError

_WORD = r"[A-Za-z_]\w*"
_NAME = rf"(~?/)?{_WORD}(/{_WORD})*"
_RULE = re.compile(rf"({_WORD}:)?(ros(topic|service)://)?{_NAME}:={_NAME}", re.ASCII)


def add_remap_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--remap", action="append", default=[], metavar="FROM:=TO", help="renames a topic"
    )


def remaps_of(options: argparse.Namespace) -> list[tuple[str, str]]:
    for rule in options.remap:
        if not _RULE.fullmatch(rule):
            raise InputError(f"--remap takes FROM:=TO with two ROS names, not {rule!r}")
    return [(old, new) for old, _, new in (rule.partition(":=") for rule in options.remap)]
