"""Reads a trace, with its frames, for as far as it is whole and on again after any damage."""

from __future__ import annotations

import base64
import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, get_type_hints

from ...settings import Settings
from ...vocabulary import Decision, ImageReading, InputError, Judgment, Mount, Pose, Step, Verdict
from ..moments import Checkpoint, Frame, Moment, Recording, Snapshot
from .records import INPUT_TYPES, MALFORMED, MAX_LINE, from_record, input_from_record
from .runs import FRAMES, STEPS, parts_of
from .writer import FORMAT, MADE, PARKED

DAMAGED = "a line is damaged"
APART = 5.0  # s; a frame that is further from its step belongs to steps that are gone
_MADE = {name: get_type_hints(Step)[name] for name in MADE}


class TraceRecording(Recording):
    """`path` is a run's folder, or a file that holds one part or several in a row."""

    kind = "trace"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._parts = parts_of(path, STEPS) if path.is_dir() else [path]
        for part in self._parts:
            header = next((record for record, _ in _lines(part)), None)
            if header and "format" in header and "settings" in header:
                self.settings = self._checkpoint(header).settings
                self.started = _utc(header.get("started"))
                return
        raise InputError(f"{path} is no trace: it has no part that starts with a header")

    def __iter__(self) -> Iterator[Moment]:
        frames = _Frames(self.path if self.path.is_dir() else self.path.parent)
        before: Moment | None = None
        checkpoint, gap, steps, is_damaged, damaged = None, "", -1, False, 0
        for record in self._records():
            try:
                if record is None:
                    raise ValueError
                if "format" in record:
                    checkpoint, earlier = self._checkpoint(record), int(record["steps"])
                    if steps < 0 and earlier:
                        self.note(f"the run's first {earlier:,} steps are not in the trace")
                    elif steps >= 0 and earlier != steps:
                        gap = gap or "steps are missing"
                    steps, before = earlier, None
                elif "gap" in record:
                    gap = from_record(str, record["gap"])
                elif "time" in record:
                    moment = _moment(record, before)
                    before = moment._replace(
                        frames=frames.until(moment.time), gap=gap, checkpoint=checkpoint
                    )
                    if gap and gap not in (DAMAGED, PARKED):
                        self.note(f"the trace has a gap: {gap}")
                    checkpoint, gap, steps, is_damaged = None, "", max(steps, 0) + 1, False
                    yield before
            except InputError:
                raise
            except MALFORMED:
                gap, is_damaged, damaged, steps = gap or DAMAGED, True, damaged + 1, steps + 1
        if damaged := damaged - is_damaged:
            lines = "1 line is" if damaged == 1 else f"{damaged:,} lines are"
            self.note(f"{lines} damaged and left out; the steps round them were read")
        if is_damaged:
            self.note("the trace is cut off, and was read up to its last whole line")

    def _records(self) -> Iterator[dict[str, Any] | None]:
        for index, part in enumerate(self._parts):
            for record, share in _lines(part):
                self.progress = (index + share) / len(self._parts)
                yield record

    def _checkpoint(self, header: dict[str, Any]) -> Checkpoint:
        if header["format"] not in range(1, FORMAT + 1):
            raise InputError(
                f"{self.path} is a trace of format {str(header['format'])[:20]}, and this version "
                f"reads up to format {FORMAT}: update system1_agent"
            )
        settings = self._settings(header["settings"])
        return Checkpoint(settings, str(header.get("code")), header.get("state"))

    def _settings(self, given: Any) -> Settings:
        """Without those that only a later version has."""
        while True:
            try:
                return Settings.from_dict(given)
            except InputError as error:
                unknown = re.match(r"([\w.]+) is not a setting", str(error))
                if not (unknown and _remove(given, *unknown[1].split("."))):
                    raise InputError(f"{self.path}: its settings are unusable: {error}") from None
                self.note(f"this version does not know the setting {unknown[1]}")


def _moment(record: dict[str, Any], before: Moment | None) -> Moment:
    time, took = float(record["time"]), float(record.get("took", 0.0))
    pose = before.pose if before else Pose()
    if "pose" in record:
        pose = Pose(*map(float, record["pose"]))
    if not math.isfinite(time + took + pose.x + pose.y + pose.yaw):
        raise ValueError
    known = (item for item in record.get("inputs", ()) if item["type"] in INPUT_TYPES)
    inputs = tuple(map(input_from_record, known))
    if "decision" in record or before is None:
        decision = from_record(Decision, {**record["decision"], "time": time})
    else:
        decision = replace(before.step.decision, time=time)
    step = Step(
        decision,
        judgments=tuple(item for item in inputs if isinstance(item, Judgment)),
        verdicts=tuple(item for item in inputs if isinstance(item, Verdict)),
        **{name: from_record(_MADE[name], record[name]) for name in MADE if name in record},
    )
    snapshot = from_record(Snapshot, record["evidence"]) if "evidence" in record else None
    return Moment(time, inputs, step, pose, took, snapshot=snapshot, utc=_utc(record.get("utc")))


class _Frames:
    """Hands each frame to the first step after its capture. Both may see the clock rewound."""

    def __init__(self, run: Path) -> None:
        self._frames = self._read(run)
        self._next = next(self._frames, None)
        self._rewinds, self._time = 0, -math.inf

    def until(self, time: float) -> tuple[Frame, ...]:
        self._rewinds += time < self._time - APART
        self._time, due = time, []
        while self._next and (self._next[0], self._next[1].captured) <= (self._rewinds, time):
            if abs(time - self._next[1].captured) <= APART:
                due.append(self._next[1])
            self._next = next(self._frames, None)
        return tuple(due)

    @staticmethod
    def _read(run: Path) -> Iterator[tuple[int, Frame]]:
        rewinds, last = 0, -math.inf
        for part in parts_of(run, FRAMES):
            for record, _ in _lines(part):
                if record is None or "jpeg" not in record:
                    continue
                try:
                    captured, jpeg = float(record["captured"]), base64.b64decode(record["jpeg"])
                    sensor = from_record(str, record["sensor"])
                    mount = from_record(Mount | None, record.get("mount"))
                except MALFORMED:
                    continue
                if math.isfinite(captured):
                    rewinds, last = rewinds + (captured < last - APART), captured
                    reading = ImageReading(sensor, captured, jpeg, "jpeg", compressed=True)
                    yield rewinds, Frame(captured, reading, mount)


def _lines(part: Path) -> Iterator[tuple[dict[str, Any] | None, float]]:
    """Each with the share of the file that has been read. None stands for a damaged line."""
    try:
        size, done = part.stat().st_size, 0
        with part.open("rb") as file:
            # No further than it was at first, as the robot may be writing it.
            while done < size and (line := file.readline(MAX_LINE)):
                done += len(line)
                try:
                    record = json.loads(line)
                except (ValueError, RecursionError):
                    record = None
                if line.strip():
                    yield record if isinstance(record, dict) else None, min(done / size, 1.0)
    except FileNotFoundError:
        return  # the robot has made room meanwhile
    except OSError as error:
        raise InputError(f"{part} cannot be read: {error.strerror}") from None


def _utc(text: object) -> datetime | None:
    try:
        return datetime.fromisoformat(text).astimezone(timezone.utc) if text else None  # type: ignore[arg-type]
    except MALFORMED:
        return None


def _remove(section: Any, key: str, *below: str) -> bool:
    if not isinstance(section, dict) or key not in section:
        return False
    if below:
        return _remove(section[key], *below)
    del section[key]
    return True
