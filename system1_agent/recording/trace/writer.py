"""Writes the trace: every input to the arbiter and all that came of it, as JSON Lines.

Each part starts with a header that holds the settings and the arbiter's state, and every other line
is one step of the arbiter, or marks a gap. docs/reference/trace.md has the format.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ...arbitration.arbiter import Arbiter
from ...arbitration.safety.interlocks import LATCHES
from ...vocabulary import Decision, Input, Step
from ..moments import Snapshot, needs_snapshot, pose_of
from .checkpoint import save_state, state_version
from .parts import PartWriter
from .records import MALFORMED, to_line, to_record
from .runs import STEPS, part_path, run_name

FORMAT = 1
MADE = ("cases", "withdrawn", "events", "calls", "reports", "outcomes")  # of a step
UTC_PERIOD, POSE_PERIOD = 1.0, 0.05
INCIDENTS = ("impact", *LATCHES)  # events
AROUND_INCIDENT = 10.0  # s before and after it

_runs_begun = itertools.count()


class TraceWriter:
    """Make it before the arbiter's first step, and call `write` after each. That only formats."""

    def __init__(self, traces: Path, arbiter: Arbiter) -> None:
        self._arbiter = arbiter
        self._started = datetime.now(timezone.utc)
        self.folder = traces / run_name(self._started, next(_runs_begun))
        self._parts = PartWriter(arbiter.settings.storage.max_megabytes, marks_latest=True)
        self._part = self._steps = self._inputs = 0
        self._part_began = self._incident_at = -math.inf
        self._begin_part()

    @property
    def fault(self) -> str:
        return self._parts.fault

    def write(self, time: float, inputs: Sequence[Input], step: Step, took: float = 0.0) -> None:
        if not self._parts.lost:
            self._parts.add(to_line(self._record(time, inputs, step, took)))
        self._steps, self._inputs = self._steps + 1, self._inputs + len(inputs)
        if any(event.name in INCIDENTS for event in step.events):
            self._incident_at = time
            self._keep_longest(self._part)
            if abs(time - self._part_began) < AROUND_INCIDENT:
                self._keep_longest(self._part - 1)
        if self._parts.wants_part:
            self._part_began = time
            self._begin_part()
            if abs(time - self._incident_at) < AROUND_INCIDENT:
                self._keep_longest(self._part)

    def close(self) -> None:
        self._parts.close()

    def _keep_longest(self, number: int) -> None:
        self._parts.keep_longest(part_path(self.folder, STEPS, number))

    def _begin_part(self) -> None:
        self._part += 1
        self._decision: Decision | None = None
        self._pose: list[float] = []
        self._dated_at = self._placed_at = -math.inf
        header = {
            "format": FORMAT,
            "started": _text(self._started),
            "part": self._part,
            "steps": self._steps,
            "settings": self._arbiter.settings.to_dict(),
            "code": state_version(),
        }
        if self._part > 1:
            try:
                header["state"] = save_state(self._arbiter)
            except MALFORMED as error:  # which must never end the arbiter
                header["state"] = str(error)
        gap = to_line({"gap": self._parts.lost}) if self._parts.lost else ""
        self._parts.begin(part_path(self.folder, STEPS, self._part), to_line(header) + gap)

    def _record(self, time: float, inputs: Sequence[Input], step: Step, took: float) -> object:
        record: dict[str, Any] = {"time": time, "took": round(took, 6)}
        if inputs:
            record["inputs"] = [
                {"number": number, "type": type(item).__name__, **to_record(item)}
                for number, item in enumerate(inputs, self._inputs)
            ]
        if needs_snapshot(step, self._decision):
            record["evidence"] = to_record(Snapshot.of(self._arbiter.evidence))
        decision = replace(step.decision, time=0.0)
        if decision != self._decision:
            record["decision"], self._decision = to_record(decision), decision
            del record["decision"]["time"]
        for name in MADE:
            if made := getattr(step, name):
                record[name] = to_record(made)
        if "evidence" in record or not 0 <= time - self._dated_at < UTC_PERIOD:
            record["utc"], self._dated_at = _text(datetime.now(timezone.utc)), time
        if "evidence" in record or not 0 <= time - self._placed_at < POSE_PERIOD:
            pose, self._placed_at = pose_of(self._arbiter.evidence), time
            rounded = [round(pose.x, 3), round(pose.y, 3), round(pose.yaw, 3)]
            if rounded != self._pose:
                record["pose"], self._pose = to_record(rounded), rounded
        return record


def _text(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")
