"""Runs `system1 adapt` in a process of its own, which gets the processor only while at rest."""

from __future__ import annotations

import json
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from ...recording.floor_store import FloorStore
from ...recording.trace.runs import FRAMES, latest_run, parts_of
from ..startup.children import start_child, stop_children

REST = 30.0  # s for which the robot must have stood
NEW_METRES = 20.0  # since the last attempt
ADAPT = ("nice", "-n", "19", sys.executable, "-m", "system1_agent.cli", "adapt")


class OnlineLearning:
    def __init__(self, store: FloorStore, traces: Path, say: Callable[[str], object]) -> None:
        self._store, self._traces, self._say = store, traces, say
        self._draft, self._report = store.folder / "draft", store.folder / "trial.json"
        self._child: subprocess.Popen[bytes] | None = None
        self._metres, self._moved_at = 0.0, 0.0

    def moves(self, now: float, metres: float) -> None:
        if self._child and now - self._moved_at >= REST:
            self._child.send_signal(signal.SIGSTOP)
        self._metres, self._moved_at = self._metres + metres, now

    def advance(self, now: float) -> None:
        self._moved_at = min(self._moved_at, now)
        if self._child and (status := self._child.poll()) is not None:
            self._child = None
            self._conclude(status)
        elif now - self._moved_at >= REST:
            if self._child:
                self._child.send_signal(signal.SIGCONT)
            elif self._metres >= NEW_METRES:
                self._metres = 0.0
                self._start()

    def close(self) -> None:
        stop_children([self._child] if self._child else [])

    def _start(self) -> None:
        run = latest_run(self._traces)
        if not (run and parts_of(run, FRAMES)):
            self._say("online learning needs a trace with frames; see the `storage` settings")
            return
        self._store.make_folder()
        command = [*ADAPT, str(run), "--camera", self._store.folder.name, "--json", "--replace"]
        command += [
            "--out",
            str(self._draft),
            *(f"--against={m}" for m in self._store.models()[-1:]),
        ]
        with self._report.open("wb") as out, self._report.with_suffix(".log").open("wb") as log:
            self._child = start_child(command, stdout=out, stderr=log)
        self._say("online learning has begun, and pauses whenever the robot moves")

    def _conclude(self, status: int) -> None:
        if status == 0:
            self._store.add_model(self._draft)
            self._say(f"online learning's new model passed its trial, as {self._report} shows")
        elif status == 1 and (report := self._report.read_bytes()):
            objections = "; ".join(json.loads(report)["objections"])
            self._say(f"online learning's new model is not used: {objections}")
        else:
            self._say(f"online learning failed; see {self._report.with_suffix('.log')}")
