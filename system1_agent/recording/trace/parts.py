"""Puts lines into numbered files from a thread of its own, so that nobody waits for the disk."""

from __future__ import annotations

import os
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from time import monotonic

from .runs import make_room, mark_incident, mark_latest

FLUSH_PERIOD = 0.25
SYNC_PERIOD = 2.0  # s of lines that a power loss can cost
RETRY_PERIOD = 5.0  # s between attempts on a disk that has failed
CLOSE_PATIENCE = 3.0  # s for a disk that does not answer
MAX_WAITING = 8_000_000  # bytes held for a disk that does not answer
MAX_PART = 10_000_000
PARTS = 20  # at least, into which the allowed size is cut
OPEN_PARTS = 2.5  # room kept for the part of steps and the part of frames that are growing


class PartWriter:
    """One thread calls `add`, and `begin` whenever `wants_part`. Each part stands on its own: once
    a line is lost, so is the rest of its part, and `lost` says why until the next one begins."""

    def __init__(self, max_megabytes: float, *, marks_latest: bool = False) -> None:
        self.fault = ""
        self._marks_latest = marks_latest
        self._max_bytes = max_megabytes * 1e6
        self._part_size = min(self._max_bytes / PARTS, MAX_PART)
        self._part: Path | None = None
        self._room = 0.0  # bytes left in the part
        self._is_behind = False
        self._lines: deque[tuple[Path, str]] = deque()
        self._incidents: deque[Path] = deque(maxlen=100)
        self._queued = self._flushed = 0  # bytes; each is counted by one thread alone
        self._made: Path | None = None
        self._refused: tuple[Path | None, float] = (None, 0.0)  # which part, and when
        self._synced_at = 0.0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_flushing, daemon=True)
        self._thread.start()

    @property
    def lost(self) -> str:
        if self._part and self._part == self._refused[0]:
            return "the disk refused it"
        return "the disk was too slow" if self._is_behind else ""

    @property
    def wants_part(self) -> bool:
        if not self.lost:
            return self._room <= 0
        return self._queued == self._flushed and monotonic() - self._refused[1] >= RETRY_PERIOD

    def begin(self, part: Path, header: str) -> None:
        self._part, self._room, self._is_behind = part, self._part_size, False
        self.add(header)
        self._room = max(self._room, self._part_size / 2)

    def add(self, line: str) -> None:
        if self._queued - self._flushed > MAX_WAITING:
            self._is_behind, self.fault = True, "the disk is too slow, so the trace has a gap"
        if self._part and not self.lost:
            self._room -= len(line)
            self._queued += len(line)
            self._lines.append((self._part, line))

    def keep_longest(self, part: Path) -> None:
        self._incidents.append(part)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(timeout=CLOSE_PATIENCE)

    def _keep_flushing(self) -> None:
        while not self._closing.wait(FLUSH_PERIOD):
            self._flush()
        self._flush()

    def _flush(self) -> None:
        while self._lines:
            part, lines = self._lines[0][0], []
            while self._lines and self._lines[0][0] == part:
                lines.append(self._lines.popleft()[1])
            text = "".join(lines)
            if part != self._refused[0]:
                try:
                    self._write(part, text.encode())
                    self.fault = self.fault if self._is_behind else ""
                except OSError as error:
                    self._refused = part, monotonic()
                    self.fault = f"the trace cannot be written to {part.parent}: {error.strerror}"
            self._flushed += len(text)
        self._mark_incidents()

    def _mark_incidents(self) -> None:
        while self._incidents:
            mark_incident(self._incidents.popleft())

    def _write(self, part: Path, data: bytes) -> None:
        if part == self._made:
            self._append(part, data, "r+b")  # which fails if somebody has deleted it
            return
        part.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._mark_incidents()
        make_room(part.parent, self._max_bytes - OPEN_PARTS * self._part_size)
        try:
            self._append(part, data, "wb")
        except OSError:
            with suppress(OSError):  # or a full disk would collect a stub at each attempt
                part.unlink()
            raise
        self._made = part
        if self._marks_latest:
            mark_latest(part.parent)

    def _append(self, part: Path, data: bytes, mode: str) -> None:
        with part.open(mode) as file:
            file.seek(0, os.SEEK_END)
            file.write(data)
            if monotonic() - self._synced_at >= SYNC_PERIOD:
                file.flush()
                os.fsync(file.fileno())
                self._synced_at = monotonic()
