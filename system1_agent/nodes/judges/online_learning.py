"""Runs `system1 adapt` in a process of its own, which gets the processor only while at rest."""

from __future__ import annotations

import json
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

from ...recording.floor_store import FloorStore
from ...vocabulary.libraries import remedy_for
from ..startup.children import start_child, stop_children

REST = 30.0  # s for which the robot must have stood
NEW_METRES = 20.0  # since the last attempt
ADAPT = ("nice", "-n", "19", sys.executable, "-m", "system1_agent.cli", "adapt")


class OnlineLearning:
    def __init__(self, store: FloorStore, traces: Path, say: Callable[[str], object]) -> None:
        self._store, self._traces, self._say = store, traces, say
        self._draft, self._report = store.folder / "draft", store.folder / "trial.json"
        self._since: datetime | None = None  # from when the running attempt learns
        self._child: subprocess.Popen[bytes] | None = None
        self._metres, self._moved_at = 0.0, float("inf")
        # Many a robot is switched off before it has rested.
        self._unlearnt = store.folder / "unlearnt.txt"
        with suppress(OSError, ValueError):
            self._metres = float(int(self._unlearnt.read_text()))
        self._is_able = find_spec("onnx") is not None
        if not self._is_able:
            remedy = remedy_for(ImportError(name="onnx"))
            say(f"the model cannot adapt to your floors without the library onnx; {remedy}")

    def moves(self, now: float, metres: float) -> None:
        if self._child and now - self._moved_at >= REST:
            self._child.send_signal(signal.SIGSTOP)
        self._metres, self._moved_at = self._metres + metres, now

    def advance(self, now: float) -> None:
        self._moved_at = min(self._moved_at, now)
        if self._child and (status := self._child.poll()) is not None:
            self._child = None
            self._keep(self._metres)
            self._conclude(status)
        elif now - self._moved_at >= REST:
            if self._child:
                self._child.send_signal(signal.SIGCONT)
            elif self._metres >= NEW_METRES and self._is_able:
                self._metres = 0.0
                self._start()

    def close(self) -> None:
        stop_children([self._child] if self._child else [])
        if metres := self._metres + NEW_METRES * bool(self._child):
            self._keep(metres)

    def _keep(self, metres: float) -> None:
        with suppress(OSError):  # it only learns later
            self._store.make_folder()
            self._unlearnt.write_text(f"{metres:.0f}")

    def _start(self) -> None:
        self._store.make_folder()
        command = [*ADAPT, str(self._traces), "--all-runs", "--camera", self._store.folder.name]
        command += ["--json", "--replace", "--out", str(self._draft)]
        command += [f"--against={model}" for model in self._store.models()[-1:]]
        self._since = self._store.forgotten_at()
        command += [f"--since={self._since.isoformat()}"] if self._since else []
        with self._report.open("wb") as out, self._report.with_suffix(".log").open("wb") as log:
            self._child = start_child(command, stdout=out, stderr=log)
        # If memory runs out, Linux must end this process and not the guard.
        Path(f"/proc/{self._child.pid}/oom_score_adj").write_text("1000")
        self._say("online learning has begun, and pauses whenever the robot moves")

    def _conclude(self, status: int) -> None:
        if self._since != self._store.forgotten_at():
            self._say("online learning's new model is not used: a floor was forgotten meanwhile")
        elif status == 0:
            self._store.add_model(self._draft)
            self._say(f"online learning's new model passed its trial, as {self._report} shows")
        elif status == 1 and (report := self._report.read_bytes()):
            objections = "; ".join(json.loads(report)["objections"])
            self._say(f"online learning's new model is not used: {objections}")
        else:
            self._say(f"online learning failed; see {self._report.with_suffix('.log')}")
