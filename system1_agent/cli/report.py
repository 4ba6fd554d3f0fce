"""Turns a trace or a bag into one HTML page: the route, the speeds, and each stop and case.

A trace is shown as it was recorded, or with --config or --set as those settings would decide it.

examples:
  system1 report ~/.ros/system1_agent/domain_0
  system1 report my_bag --config robot.yaml --out my_bag.html
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from ..recording.moments import Moment
from ..recording.replay.advice import advise
from ..recording.replay.figures import figures
from ..recording.replay.rerun import rerun
from ..recording.replay.wording import span
from ..recording.report import ReportPage
from ..settings import Settings
from ..vocabulary import InputError
from .recordings import (
    add_recording_arguments,
    check_not_empty,
    open_recording,
    reopened,
    with_other,
    with_progress,
)

LAST_FRAMES = 2.0  # s past the end that are read, for the frames after its last incident


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recording_arguments(parser)
    parser.add_argument(
        "--out", type=Path, default="report.html", metavar="FILE", help="(default: report.html)"
    )


def run(options: argparse.Namespace) -> int:
    out = options.out.expanduser()
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out takes a file whose name ends in .html, not {out}")
    drive, other = open_recording(options)
    if other and drive.kind == "bag":
        drive.close()
        drive, other = reopened(options, other), None
    with drive:
        report, moments = ReportPage(drive, options.start, options.end), iter(drive)
        if other:
            drive.note("the decisions are those of other settings, on the drive as it was recorded")
            report.settings, moments = other, (again for _, again in rerun(drive, other) if again)
        for moment in with_progress(drive, moments):
            report.take(moment)
            if report.summary.at > options.end + LAST_FRAMES:
                break
    summary, incidents = report.summary, report.summary.incidents
    check_not_empty(drive, summary)

    def replay(settings: Settings) -> Iterator[tuple[Moment, Moment | None]]:
        if not other:  # the recorded decisions would be the wrong ones to compare with
            with reopened(options, drive.settings) as again:
                yield from with_progress(again, with_other(again, settings, options))

    report.advice = list(advise(summary, report.settings, replay))
    report.write(out)
    if options.json:
        advice = list(map(asdict, report.advice))
        found = {"report": str(out), **figures(drive, summary), "advice": advice}
        print(json.dumps(found, indent=2))
    else:
        counts = f"stops: {incidents.stops}, cases: {incidents.cases}"
        print(f"{out}: {span(summary.duration)}, {counts}")
    return 0
