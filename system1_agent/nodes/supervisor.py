"""Starts the agent's processes where `ros2 launch` is missing, and starts again those that die."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from .children import start_child, stop_children
from .processes import BAD_INPUT, ENVIRONMENT, READY_VARIABLE, RESPAWN_DELAY, Process

# The robot is guarded without these, so their failing to start ends nothing.
DISPENSABLE = ("escalation", "planner")
MAX_DELAY = 10.0


class _Child:
    def __init__(self, process: Process, extra: Sequence[str]) -> None:
        self.name = process.executable
        module = f"{__package__}.{self.name}"
        self._command = [sys.executable, "-m", module, "--ros-args", *process.ros_arguments, *extra]
        self.is_ready = self.has_failed = False
        self._delay = RESPAWN_DELAY
        self._start()

    def _start(self) -> None:
        self._pipe, theirs = os.pipe()
        self._restart_at: float | None = None
        self.popen: subprocess.Popen[Any] = start_child(
            self._command,
            # The arbiter is given the time to send its last zero.
            on_orphaned=signal.SIGTERM if self.name == "arbiter" else signal.SIGKILL,
            env={**ENVIRONMENT, **os.environ, READY_VARIABLE: str(theirs)},
            pass_fds=[theirs],
        )
        os.close(theirs)

    def tend(self, say: Callable[[str], None]) -> None:
        if self._restart_at is not None:
            if time.monotonic() >= self._restart_at:
                self._start()
            return
        if select.select([self._pipe], [], [], 0)[0] and os.read(self._pipe, 16):
            self.is_ready, self._delay = True, RESPAWN_DELAY
        if (status := self.popen.poll()) is not None:
            os.close(self._pipe)
            self.has_failed = not self.is_ready
            say(f"{self.name} ended with status {status}")
            self._restart_at = time.monotonic() + self._delay
            self._delay = min(self._delay * 2, MAX_DELAY)


def supervise(
    processes: Sequence[Process], extra: Sequence[str], say: Callable[[str], None]
) -> int:
    """Runs until a signal ends it. Says `ready` once every node is up."""
    ending: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: ending.append(number))
    children = [_Child(process, extra) for process in processes]
    announced = False
    try:
        while not ending:
            for child in children:
                child.tend(say)
                if child.has_failed and child.name not in DISPENSABLE:
                    return BAD_INPUT
            if not announced and all(child.is_ready or child.has_failed for child in children):
                announced = True
                say("ready")
            time.sleep(0.05)
        return 0
    finally:
        stop_children(child.popen for child in children)
