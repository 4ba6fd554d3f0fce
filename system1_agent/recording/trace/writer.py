"""Writes the trace: every input to the arbiter and all that came of it, as JSON Lines.

Each part starts with a header that holds the settings and the arbiter's state, and every other line
is one step of the arbiter, or marks a gap. docs/reference/trace.md has the format.

A parked robot would wear its SD card out, and crowd out its last drive. So its steps wait in
memory, and only the last few seconds of them are written, once something happens.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ...arbitration.arbiter import Arbiter
from ...arbitration.safety.interlocks import LATCHES
from ...vocabulary import (
    Battery,
    Command,
    Decision,
    Docking,
    EmergencyStop,
    Input,
    Judgment,
    KeepOut,
    Odometry,
    Override,
    Step,
    wrap,
)
from ..moments import Snapshot, needs_snapshot, pose_of
from .checkpoint import save_state, state_version
from .parts import PartWriter
from .records import MALFORMED, input_to_record, to_line, to_record
from .runs import STEPS, part_path, run_name

FORMAT = 2
MADE = ("cases", "withdrawn", "events", "calls", "reports", "outcomes")  # of a step
UTC_PERIOD, POSE_PERIOD = 1.0, 0.05
INCIDENTS = ("impact", *LATCHES)  # events
AROUND_INCIDENT = 10.0  # s before and after it
PARKED = "the robot was parked"
AROUND_PARKING = 3.0  # s of it that are written at each end, at least
PUSHED, TURNED = 0.05, 0.1  # m and rad
_ROUTINE = (Judgment, Odometry, Command, Battery, KeepOut)
_HEARTBEATS = (EmergencyStop, Override, Docking)  # which are routine while they repeat

_runs_begun = itertools.count()


@dataclass
class _Stretch:
    """Steps of a parked robot, with the header that they need if those before them are dropped."""

    began: float
    header: dict[str, Any]
    lines: list[str] = field(default_factory=list)


class TraceWriter:
    """Make it before the arbiter's first step, and call `write` after each. That only formats."""

    def __init__(self, traces: Path, arbiter: Arbiter) -> None:
        self._arbiter = arbiter
        self._started = datetime.now(timezone.utc)
        self.folder = traces / run_name(self._started, next(_runs_begun))
        self._parts = PartWriter(arbiter.settings.storage.max_megabytes, marks_latest=True)
        self._part = self._steps = self._inputs = 0
        self._part_began = self._incident_at = self._stirred_at = -math.inf
        self._stirred_in = pose_of(arbiter.evidence)
        self._gist: tuple[object, ...] = ()
        self._beats: dict[type, Input] = {}
        self._held: list[_Stretch] = []
        self._has_dropped = False
        self._begin_part(self._header())

    @property
    def fault(self) -> str:
        return self._parts.fault

    def write(self, time: float, inputs: Sequence[Input], step: Step, took: float = 0.0) -> None:
        if self._stirs(inputs, step) or time < self._stirred_at:
            self._stirred_at, self._stirred_in = time, pose_of(self._arbiter.evidence)
            self._write_held()
        if self._held:
            self._held[-1].lines.append(to_line(self._record(time, inputs, step, took)))
        elif not self._parts.lost:
            self._parts.add(to_line(self._record(time, inputs, step, took)))
        self._steps, self._inputs = self._steps + 1, self._inputs + len(inputs)
        if any(event.name in INCIDENTS for event in step.events):
            self._incident_at = time
            self._keep_longest(self._part)
            if abs(time - self._part_began) < AROUND_INCIDENT:
                self._keep_longest(self._part - 1)
        is_near_incident = abs(time - self._incident_at) < AROUND_INCIDENT
        since = self._held[-1].began if self._held else self._stirred_at
        if self._parts.wants_part and not self._held:
            self._part_began = time
            self._begin_part(self._header())
            if is_near_incident:
                self._keep_longest(self._part)
        elif abs(time - since) > AROUND_PARKING and not (is_near_incident or self._parts.lost):
            self._has_dropped |= len(self._held) > 1
            self._held = [*self._held[-1:], _Stretch(time, self._header())]

    def close(self) -> None:
        self._write_held()
        self._parts.close()

    def _stirs(self, inputs: Sequence[Input], step: Step) -> bool:
        decision, pose, then = step.decision, pose_of(self._arbiter.evidence), self._stirred_in
        before, self._gist = self._gist, (decision.action, decision.rule, decision.latches)
        news = [i for i in inputs if not isinstance(i, _ROUTINE) and i != self._beats.get(type(i))]
        self._beats |= {type(item): item for item in inputs if isinstance(item, _HEARTBEATS)}
        return (
            self._gist != before
            or not (decision.wanted.is_zero and decision.sent.is_zero)
            or any(getattr(step, name) for name in MADE)
            or bool(news)
            or math.hypot(pose.x - then.x, pose.y - then.y) > PUSHED
            or abs(wrap(pose.yaw - then.yaw)) > TURNED
        )

    def _write_held(self) -> None:
        if self._has_dropped:
            self._part_began = self._held[0].began
            self._begin_part(self._held[0].header, PARKED)
        for stretch in self._held:
            self._parts.add("".join(stretch.lines))
        self._held, self._has_dropped = [], False

    def _keep_longest(self, number: int) -> None:
        self._parts.keep_longest(part_path(self.folder, STEPS, number))

    def _header(self) -> dict[str, Any]:
        """The records that follow it refer to none before it."""
        self._decision: Decision | None = None
        self._pose: list[float] = []
        self._dated_at = self._placed_at = -math.inf
        header = {
            "format": FORMAT,
            "started": to_record(self._started),
            "part": self._part + 1,
            "steps": self._steps,
            "settings": self._arbiter.settings.to_dict(),
            "code": state_version(),
        }
        if self._part:
            try:
                header["state"] = save_state(self._arbiter)
            except MALFORMED as error:  # which must never end the arbiter
                header["state"] = str(error)
        return header

    def _begin_part(self, header: dict[str, Any], gap: str = "") -> None:
        self._part += 1
        gap = self._parts.lost or gap
        lines = to_line(header) + (to_line({"gap": gap}) if gap else "")
        self._parts.begin(part_path(self.folder, STEPS, self._part), lines)

    def _record(self, time: float, inputs: Sequence[Input], step: Step, took: float) -> object:
        record: dict[str, Any] = {"time": time, "took": round(took, 6)}
        if inputs:
            record["inputs"] = [
                {"number": number, **input_to_record(item)}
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
            record["utc"], self._dated_at = to_record(datetime.now(timezone.utc)), time
        if "evidence" in record or not 0 <= time - self._placed_at < POSE_PERIOD:
            pose, self._placed_at = pose_of(self._arbiter.evidence), time
            rounded = [round(pose.x, 3), round(pose.y, 3), round(pose.yaw, 3)]
            if rounded != self._pose:
                record["pose"], self._pose = to_record(rounded), rounded
        return record
