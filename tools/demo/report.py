"""The demo's black box: the trace that its nodes wrote, and the report of it."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from system1_agent.recording.moments import Moment
from system1_agent.recording.replay.advice import advise
from system1_agent.recording.replay.opening import open_drive
from system1_agent.recording.replay.rerun import rerun
from system1_agent.recording.report import ReportPage
from system1_agent.recording.storage import storage_folder
from system1_agent.recording.trace.runs import FRAMES, STEPS, find_run, parts_of
from system1_agent.settings import Settings
from system1_agent.vocabulary import InputError


def keep_trace(settings: Settings, folder: Path) -> None:
    """The rest of the demo's storage is thrown away, so that no run learns from another."""
    run = find_run(storage_folder(settings, ""))
    if run is None:
        raise InputError("the nodes wrote no trace; is the disk full?")
    folder.mkdir(exist_ok=True)
    for kind in (STEPS, FRAMES):
        for part in parts_of(folder, kind):
            part.unlink()
        for part in parts_of(run, kind):
            shutil.copy(part, folder)


def write_report(trace: Path, file: Path) -> None:
    with open_drive(trace) as drive:
        report = ReportPage(drive)
        for moment in drive:
            report.take(moment)

    def replay(settings: Settings) -> Iterator[tuple[Moment, Moment | None]]:
        with open_drive(trace) as again:
            yield from rerun(again, settings)

    report.advice = list(advise(report.summary, report.settings, replay))
    report.write(file)
