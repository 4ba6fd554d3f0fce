"""The folder of traces: a folder in it for each run of the arbiter, and numbered parts in those."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

STEPS, FRAMES = "", "frames-"  # what the names of each kind of part start with
LATEST = "latest"
_RUN = re.compile(r"\d{8}T\d{6}Z-\d+(-\d+)?")


def run_name(started: datetime, earlier_runs: int) -> str:
    """`earlier_runs` are those of this process, which may have begun in the same second."""
    return f"{started:%Y%m%dT%H%M%SZ}-{os.getpid()}" + f"-{earlier_runs}" * bool(earlier_runs)


def part_path(run: Path, kind: str, number: int) -> Path:
    return run / f"{kind}{number:06}.jsonl"


def part_number(part: Path) -> int:
    return int(part.stem.rpartition("-")[2])


def parts_of(run: Path, kind: str) -> list[Path]:
    name = re.compile(rf"{kind}[0-9]{{6,12}}\.jsonl")
    return sorted((p for p in run.glob("*.jsonl") if name.fullmatch(p.name)), key=part_number)


def latest_run(traces: Path) -> Path | None:
    """By the link where the disk can hold one, since a robot's calendar may start over."""
    with suppress(OSError):
        if (linked := traces / (traces / LATEST).readlink().name).is_dir():
            return linked
    return max(_runs(traces), default=None)


def mark_latest(run: Path) -> None:
    with suppress(OSError):
        draft = run.with_name(f".{LATEST}")
        draft.unlink(missing_ok=True)
        draft.symlink_to(run.name)
        draft.replace(run.with_name(LATEST))


def find_run(path: Path) -> Path | None:
    """What a user means by a part, a run's folder, the folder of traces or the robot's folder."""
    if os.path.isfile(path):  # noqa: PTH113, as Path.is_file raises for a name that is too long
        return path if path.suffix == ".jsonl" else None
    if not os.path.isdir(path):  # noqa: PTH112
        return None
    if parts_of(path, STEPS):
        return path.resolve()
    return latest_run(path) or latest_run(path / "traces")


def make_room(run: Path, most_bytes: float) -> None:
    """Deletes the oldest parts, and nothing else. The two that are being written stay."""
    found = []
    for folder in _runs(run.parent):
        for kind in (STEPS, FRAMES):
            parts = parts_of(folder, kind)
            for part in parts:
                with suppress(FileNotFoundError):  # the camera's process makes room too
                    status, is_open = part.stat(), folder == run and part == parts[-1]
                    age = is_open, folder == run, folder.name, status.st_mtime, part_number(part)
                    found.append((age, status.st_size, part))
    excess = sum(size for _, size, _ in found) - most_bytes
    for (is_open, *_), size, part in sorted(found):
        if excess <= 0 or is_open:
            break
        excess -= size
        part.unlink(missing_ok=True)
        if part.parent != run:
            with suppress(OSError):  # until it is empty
                part.parent.rmdir()


def _runs(traces: Path) -> list[Path]:
    found = (each for each in traces.glob("*Z-*") if _RUN.fullmatch(each.name))
    return [each for each in found if each.is_dir() and not each.is_symlink()]
