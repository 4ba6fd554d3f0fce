"""The demo's black box: the trace that its nodes wrote."""

import shutil
from pathlib import Path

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
