"""What `replay` and `report` share: their options, opening the recording, and progress."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

from ..recording.moments import Moment, Recording
from ..recording.replay.opening import open_drive
from ..recording.replay.rerun import beside, rerun
from ..recording.replay.summary import DriveSummary
from ..settings import Settings, load_settings
from ..vocabulary import InputError
from .up import overrides_from

T = TypeVar("T")
BAG_OPTIONS = ("namespace", "commands", "odometry")
PROGRESS_PERIOD = 0.5, 10.0  # s, on a terminal and in a log


def add_recording_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recording", metavar="TRACE_OR_BAG", help="a folder of traces stands for its latest run"
    )
    parser.add_argument("--config", metavar="ROBOT_FILE", help="a bag needs one")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="overrides a setting"
    )
    parser.add_argument(
        "--from", dest="start", type=_seconds, default=0.0, metavar="S", help="seconds into it"
    )
    parser.add_argument("--to", dest="end", type=_seconds, default=math.inf, metavar="S")
    parser.add_argument("--json", action="store_true", help="print JSON")
    bags = parser.add_argument_group("for a bag")
    bags.add_argument("--namespace", default="", help="of the robot, if the bag holds several")
    bags.add_argument(
        "--commands", default="", metavar="TOPIC", help="(default: cmd_vel_in, else cmd_vel)"
    )
    bags.add_argument("--odometry", default="", metavar="TOPIC", help="(default: odom)")


def open_recording(options: argparse.Namespace) -> tuple[Recording, Settings | None]:
    """With the other settings that it is to be tried with, if any."""
    if options.start >= options.end:
        raise InputError("--from must come before --to")
    changed = overrides_from(options.set)
    settings = load_settings(options.config) if options.config else None
    other = settings.changed(changed) if settings else None
    drive = reopened(options, settings)
    if drive.kind == "bag":
        return drive, other if changed else None
    if named := [name for name in BAG_OPTIONS if getattr(options, name)]:
        raise InputError(f"--{named[0]} is for a bag, and {options.recording} is a trace")
    return drive, other or (drive.settings.changed(changed) if changed else None)


def reopened(options: argparse.Namespace, settings: Settings | None) -> Recording:
    choices = {name: getattr(options, name) for name in BAG_OPTIONS}
    return open_drive(options.recording, settings, **choices)


def with_other(
    drive: Recording, other: Settings | None, options: argparse.Namespace
) -> Iterator[tuple[Moment, Moment | None]]:
    """Each moment, with what those settings make of it. A bag's readings are judged again."""
    if drive.kind == "trace":
        yield from rerun(drive, other)
    elif other is None:
        yield from ((moment, None) for moment in drive)
    else:
        with reopened(options, other) as again:
            yield from beside(drive, again)


def check_not_empty(drive: Recording, summary: DriveSummary) -> None:
    if not summary.steps:
        why = f"it ends at {summary.at:.1f} s" if summary.start else "; ".join(drive.notes)
        raise InputError(f"{drive.path} has nothing to replay{f': {why}' * bool(why)}")


def with_progress(drive: Recording, items: Iterable[T]) -> Iterator[T]:
    is_terminal = sys.stderr.isatty()
    told_at = began = monotonic()
    try:
        for item in items:
            yield item
            if monotonic() - told_at > PROGRESS_PERIOD[not is_terminal]:
                told_at, end = monotonic(), "\r" if is_terminal else "\n"
                print(f"reading the {drive.kind}: {drive.progress:.0%}", end=end, file=sys.stderr)
    finally:
        if is_terminal and told_at != began:
            print("\033[K", end="", file=sys.stderr, flush=True)


def _seconds(text: str) -> float:
    if not 0 <= float(text) < 1e9:
        raise argparse.ArgumentTypeError(f"must be seconds from the start, not {text}")
    return float(text)
