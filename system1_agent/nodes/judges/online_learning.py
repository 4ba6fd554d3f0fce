"""Runs `system1 adapt` in a process of its own, which gets the processor only while at rest."""

from __future__ import annotations

import json
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from ...perception.camera.floor_memory import ENOUGH, FloorMemory
from ...recording.floor_store import FloorStore
from ...vocabulary.libraries import remedy_for
from ..startup.children import start_child, stop_children

REST = 30.0  # s for which the robot must have stood
MEMORY = 0.8  # GB that adapting to a full store takes
ADAPT = ("nice", "-n", "19", sys.executable, "-m", "system1_agent.cli", "adapt")


class OnlineLearning:
    def __init__(
        self, store: FloorStore, floors: FloorMemory, say: Callable[[str], object]
    ) -> None:
        self._store, self._floors, self._say = store, floors, say
        self._draft, self._report = store.folder / "draft/model", store.folder / "trial.json"
        self._child: subprocess.Popen[bytes] | None = None
        self._moved_at, self._newest = float("inf"), 0  # the last sample that the child is given
        self._is_able = find_spec("onnx") is not None
        if not self._is_able:
            remedy = remedy_for(ImportError(name="onnx"))
            say(f"the model cannot adapt to your floors without the library onnx; {remedy}")

    def moves(self, now: float) -> None:
        if self._child and now - self._moved_at >= REST:
            self._child.send_signal(signal.SIGSTOP)
        self._moved_at = now

    def advance(self, now: float) -> None:
        self._moved_at = min(self._moved_at, now)
        if self._child and (status := self._child.poll()) is not None:
            self._child = None
            self._conclude(status)
        elif now - self._moved_at >= REST:
            if self._child:
                self._child.send_signal(signal.SIGCONT)
            elif self._is_able and self._unlearnt() >= ENOUGH:
                self._start()

    def close(self) -> None:
        stop_children([self._child] if self._child else [])

    def _unlearnt(self) -> int:
        learnt = 0
        with suppress(OSError, ValueError):
            learnt = int(self._store.learnt.read_text())
        return sum(sample.number > learnt for sample in self._floors.samples)

    def _start(self) -> None:
        # Linux would swap the guard out long before it ended the child.
        if (free := _available_memory()) < MEMORY:
            self._is_able = False
            self._say(
                f"online learning needs {MEMORY} GB of memory and {free:.2f} GB is free, so it is "
                f"off until the next start; run `system1 adapt` on a copy of {self._store.folder}"
            )
            return
        self._newest = self._floors.count
        self._store.make_folder()
        self._store.learnt.touch()
        shutil.rmtree(self._draft.parent, ignore_errors=True)  # of a run that was cut short
        command = [*ADAPT, str(self._store.folder), "--json", "--out", str(self._draft)]
        with self._report.open("wb") as out, self._report.with_suffix(".log").open("wb") as log:
            self._child = start_child(command, stdout=out, stderr=log)
        # If memory runs out, Linux must end this process and not the guard.
        Path(f"/proc/{self._child.pid}/oom_score_adj").write_text("1000")
        self._say("online learning has begun, and pauses whenever the robot moves")

    def _conclude(self, status: int) -> None:
        if not self._store.learnt.exists():
            self._say("online learning's new model is not used: a floor was forgotten meanwhile")
            return
        self._store.learnt.write_text(str(self._newest))
        if status == 0:
            self._store.add_model(self._draft)
            self._say(f"online learning's new model passed its trial, as {self._report} shows")
        elif status == 1 and (report := self._report.read_bytes()):
            objections = "; ".join(json.loads(report)["objections"])
            self._say(f"online learning's new model is not used: {objections}")
        else:
            self._say(f"online learning failed; see {self._report.with_suffix('.log')}")


def _available_memory() -> float:
    """In GB."""
    words = Path("/proc/meminfo").read_text().split()
    return int(words[words.index("MemAvailable:") + 1]) * 1024 / 1e9
