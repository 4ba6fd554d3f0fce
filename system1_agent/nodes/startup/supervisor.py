"""Starts the agent's processes where `ros2 launch` is missing, and starts again those that die."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from .children import start_child, stop_children
from .launch_folder import VARIABLE, LaunchFolder, launch_folder
from .processes import BAD_INPUT, DISPENSABLE, ENVIRONMENT, MODULES, RESPAWN_DELAY, Process

MAX_DELAY = 10.0
ITSELF = "system1 up"


class _Child:
    def __init__(self, process: Process, extra: Sequence[str], folder: LaunchFolder) -> None:
        self.name, self._folder = process.executable, folder
        module = MODULES[self.name]
        self._command = [sys.executable, "-m", module, "--ros-args", *process.ros_arguments, *extra]
        self.is_ready = self.has_failed = False
        self._delay = RESPAWN_DELAY
        self._start()

    def _start(self) -> None:
        self._has_started = False
        self._restart_at: float | None = None
        self.popen: subprocess.Popen[Any] = start_child(
            self._command,
            # The arbiter is given the time to send its last zero.
            on_orphaned=signal.SIGTERM if self.name == "arbiter" else signal.SIGKILL,
            env={**ENVIRONMENT, **os.environ, VARIABLE: self._folder.path},
        )

    def tend(self, say: Callable[[str], None]) -> None:
        if self._restart_at is not None:
            if time.monotonic() >= self._restart_at:
                self._start()
            return
        status = self.popen.poll()
        if not self._has_started and self._folder.ready_pid(self.name) == self.popen.pid:
            self._has_started, self.is_ready, self._delay = True, True, RESPAWN_DELAY
        if status is not None:
            self.has_failed = not self.is_ready
            if self.has_failed and self.name in DISPENSABLE:
                self._folder.say_ready(self.name, pid=-1)
            say(f"{self.name} ended with status {status}")
            self._restart_at = time.monotonic() + self._delay
            self._delay = min(self._delay * 2, MAX_DELAY)


def supervise(
    processes: Sequence[Process], namespace: str, extra: Sequence[str], say: Callable[[str], None]
) -> int:
    """Runs until a signal ends it. Says `ready` once every node is up."""
    with launch_folder([*(each.executable for each in processes), ITSELF], namespace) as folder:
        return _tend(processes, extra, folder, say)


def _tend(
    processes: Sequence[Process],
    extra: Sequence[str],
    folder: LaunchFolder,
    say: Callable[[str], None],
) -> int:
    ending: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: ending.append(number))
    children = [_Child(process, extra, folder) for process in processes]
    announced = False
    try:
        while not ending:
            for child in children:
                child.tend(say)
                if child.has_failed and child.name not in DISPENSABLE:
                    return BAD_INPUT if child.popen.returncode == BAD_INPUT else 1
            if not announced and all(child.is_ready or child.has_failed for child in children):
                announced = True
                say("ready")
                folder.say_ready(ITSELF)
            time.sleep(0.05)
        return 0
    finally:
        stop_children(child.popen for child in children)
