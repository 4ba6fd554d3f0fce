"""The folder of traces: a folder in it for each run of the arbiter, and numbered parts in those."""

from __future__ import annotations

import heapq
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ...vocabulary.files import write_whole

STEPS, FRAMES = "", "frames-"  # what the names of each kind of part start with
LATEST, ORDER, KEEP = "latest", "order.txt", ".keep"
FRAMES_AROUND = 3.0  # s before and after an incident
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
    return next(reversed(_runs(traces)), None)


def mark_incident(part: Path) -> None:
    with suppress(OSError):
        part.with_suffix(KEEP).touch()


def mark_latest(run: Path) -> None:
    with suppress(OSError):
        names = [*(each.name for each in _runs(run.parent) if each != run), run.name]
        write_whole(run.with_name(ORDER), "".join(f"{name}\n" for name in names).encode())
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


class _Part(NamedTuple):
    path: Path
    size: int
    written: float  # s, when last
    is_incident: bool = False


def make_room(run: Path, most_bytes: float) -> None:
    """Deletes the oldest parts, and nothing else. The two that are being written stay.

    The newest incidents go last, as far as they fit in half of the room.
    """
    runs = [*(each for each in _runs(run.parent) if each != run), run]
    parts = [part for folder in runs for part in _oldest_first(folder)]
    excess = sum(part.size for part in parts) - most_bytes
    kept = {path for kind in (STEPS, FRAMES) for path in parts_of(run, kind)[-1:]}
    room = most_bytes / 2
    for part in reversed(parts):
        if part.is_incident and (room := room - part.size) >= 0:
            kept.add(part.path)
    for path, size, _, _ in parts:
        if excess > 0 and path not in kept:
            excess -= size
            path.unlink(missing_ok=True)
            path.with_suffix(KEEP).unlink(missing_ok=True)
            if path.parent != run:
                with suppress(OSError):  # until it is empty
                    path.parent.rmdir()


def _oldest_first(run: Path) -> Iterator[_Part]:
    marks = [mark.written for mark in _existing(run.glob(f"*{KEEP}"))]
    steps = [
        part._replace(is_incident=part.path.with_suffix(KEEP).exists())
        for part in _existing(parts_of(run, STEPS))
    ]
    frames, began = [], -math.inf
    for part in _existing(parts_of(run, FRAMES)):  # by time, as another process writes them
        shows = any(began - FRAMES_AROUND < mark < part.written + FRAMES_AROUND for mark in marks)
        frames.append(part._replace(is_incident=shows))
        began = part.written
    # Each kind stays in the order of its numbers, even if the clock was set back meanwhile.
    yield from heapq.merge(steps, frames, key=lambda part: part.written)


def _existing(paths: Iterable[Path]) -> Iterator[_Part]:
    for path in paths:
        with suppress(FileNotFoundError):  # the camera's process makes room too
            status = path.stat()
            yield _Part(path, status.st_size, status.st_mtime)


def _runs(traces: Path) -> list[Path]:
    """The oldest first. A Pi without a clock gives its runs names that say nothing of that."""
    order: dict[str, int] = {}
    with suppress(OSError, ValueError):
        order = {name: at for at, name in enumerate((traces / ORDER).read_text().split())}
    found = (each for each in traces.glob("*Z-*") if _RUN.fullmatch(each.name))
    runs = (each for each in found if each.is_dir() and not each.is_symlink())
    return sorted(runs, key=lambda each: (order.get(each.name, -1), each.name))
