"""The trace: every input to the arbiter and all that came of it, as JSON Lines.

A run's trace is a folder of numbered parts. Each part starts with a header, and every other line is
one step of the arbiter, or marks a gap. docs/trace.md has the format.
"""

from __future__ import annotations

import json
import os
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from ..settings import Settings
from ..vocabulary import Decision, Input, InputError, Step
from .records import INPUT_TYPES, from_record, to_record

FORMAT = 1
FLUSH_PERIOD = 0.25
MAX_WAITING = 8_000_000  # bytes held for a disk that does not answer
PARTS = 10  # into which the allowed size is cut, so that the oldest tenth can go

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class TraceWriter:
    """`write` only formats a line. A thread of its own meets the disk."""

    def __init__(self, traces: Path, settings: Settings) -> None:
        self._started = datetime.now(timezone.utc)
        self.folder = traces / f"{self._started:%Y%m%dT%H%M%SZ}-{os.getpid()}"
        self.fault = ""
        self._settings = settings
        self._max_bytes = int(settings.storage.max_megabytes * 1e6)
        self._lines: deque[str] = deque()
        self._queued = self._flushed = 0  # bytes; each is counted by one thread alone
        self._inputs = 0
        self._decision: Decision | None = None
        self._skipped = self._lost = False
        self._part, self._part_bytes = 0, self._max_bytes
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_flushing, daemon=True)
        self._thread.start()

    def write(self, time: float, inputs: Sequence[Input], step: Step) -> None:
        record: dict[str, Any] = {"time": time}
        if inputs:
            record["inputs"] = [
                {"number": number, "type": type(item).__name__, **to_record(item)}
                for number, item in enumerate(inputs, self._inputs)
            ]
            self._inputs += len(inputs)
        decision = replace(step.decision, time=0.0)
        if decision != self._decision or self._skipped:
            record["decision"], self._decision = to_record(step.decision), decision
        for name in ("cases", "withdrawn", "events", "calls", "reports"):
            if made := getattr(step, name):
                record[name] = to_record(made)
        if self._queued - self._flushed > MAX_WAITING:
            self._skipped, self.fault = True, "the disk is too slow, so the trace has a gap"
            return
        line = _gap("the disk was too slow") * self._skipped + _encode(record) + "\n"
        self._skipped = False
        self._queued += len(line)
        self._lines.append(line)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(timeout=2.0)

    def _keep_flushing(self) -> None:
        while not self._closing.wait(FLUSH_PERIOD):
            self._flush()
        self._flush()

    def _flush(self) -> None:
        while self._lines:
            lines, size = [], 0
            while self._lines and size < self._max_bytes // PARTS // 4:
                lines.append(self._lines.popleft())
                size += len(lines[-1])
            try:
                self._append("".join(lines))
                self.fault, self._lost = "", False
            except OSError as error:
                self.fault = f"the trace cannot be written to {self.folder}: {error.strerror}"
                self._lost = True
            self._flushed += size

    def _append(self, text: str) -> None:
        if self._lost:
            text = _gap("the disk refused it") + text
        # A failed write may have left half a line, which must stay the last of its part.
        is_new = self._lost or self._part_bytes >= self._max_bytes // PARTS
        if is_new:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._make_room()
            self._part, self._part_bytes = self._part + 1, 0
            header = {
                "format": FORMAT,
                "started": self._started.isoformat(),
                "part": self._part,
                "settings": self._settings.to_dict(),
            }
            text = _encode(header) + "\n" + text
        with (self.folder / f"{self._part:06}.jsonl").open("a") as file:
            self._part_bytes += file.write(text)

    def _make_room(self) -> None:
        parts = sorted(self.folder.parent.glob(f"*T*Z-*/{'[0-9]' * 6}.jsonl"))
        sizes = {part: part.stat().st_size for part in parts}
        excess = sum(sizes.values()) - self._max_bytes * (1 - 1.5 / PARTS)
        for part in parts:
            if excess > 0 or not sizes[part]:
                excess -= sizes[part]
                part.unlink()
                if part.parent != self.folder and not any(part.parent.iterdir()):
                    part.parent.rmdir()


def _gap(why: str) -> str:
    return _encode({"gap": why}) + "\n"


class TracedStep(NamedTuple):
    time: float
    inputs: list[Input]
    decision: Decision


def read_trace(folder: Path) -> tuple[Settings, Iterator[TracedStep]]:
    """A run from its start, up to its first gap or its last whole line."""
    records = _records(folder)
    header = next(records, {})
    if header.get("format") != FORMAT or header.get("part") != 1:
        raise InputError(f"{folder} does not hold the start of a trace of format {FORMAT}")
    return Settings.from_dict(header["settings"]), _steps(records)


def _records(folder: Path) -> Iterator[dict[str, Any]]:
    for part in sorted(folder.glob("*.jsonl")):
        with part.open("rb") as file:
            for line in file:
                try:
                    yield json.loads(line)
                except ValueError:
                    return


def _steps(records: Iterator[dict[str, Any]]) -> Iterator[TracedStep]:
    for record in records:
        if "gap" in record:
            return
        if "decision" in record:
            decision = from_record(Decision, record["decision"])
        if "time" in record:
            inputs = [_input(**fields) for fields in record.get("inputs", ())]
            yield TracedStep(record["time"], inputs, replace(decision, time=record["time"]))


def _input(number: int, type: str, **fields: Any) -> Any:
    return from_record(INPUT_TYPES[type], fields)
