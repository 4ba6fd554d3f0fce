"""Starts the agent's processes, and starts again those that die.

It imports what they share and then forks them, so that they share its memory too.
Forking is safe, since it never initialises ROS or runs a user's code.
"""

from __future__ import annotations

import argparse
import gc
import math
import multiprocessing
import os
import runpy
import signal
import sys
import time
from collections.abc import Sequence

import setproctitle

from .children import tie_to_parent
from .launch_folder import VARIABLE, LaunchFolder, launch_folder
from .output import relayed_output, say
from .processes import BAD_INPUT, DISPENSABLE, ENDINGS, ITSELF, MODULES, NO_LIBRARY, refusing
from .shared import load_shared

# s before a process is started again. A new arbiter would cut the watchdog's zeros short, and the
# base may take a second to discover their publisher.
FIRST_DELAY, MAX_DELAY = 1.5, 10.0
SEND_ZERO = ("arbiter", "watchdog")  # before they end
STARTING_PERIOD, RUNNING_PERIOD = 0.05, 10.0  # s between looks, if no child ends
PATIENCE = 5.0  # s for a process to end
_AWAITED = {*ENDINGS, signal.SIGCHLD}


class _Child:
    def __init__(self, name: str, ros_arguments: Sequence[str], folder: LaunchFolder) -> None:
        self.name, self._ros_arguments, self._folder = name, ros_arguments, folder
        self.was_ready = self.has_failed = False
        self._delay = FIRST_DELAY
        self._start()

    def _start(self) -> None:
        self.is_up = False
        self._restart_at: float | None = None
        fork = multiprocessing.get_context("fork")
        self.process = fork.Process(target=self._run, args=[os.getpid()], name=self.name)
        self.process.start()

    def _run(self, supervisor: int) -> None:
        tie_to_parent(supervisor, signal.SIGTERM if self.name in SEND_ZERO else signal.SIGKILL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _AWAITED)
        _show_as(MODULES[self.name], self.name)
        sys.argv[1:] = self._ros_arguments
        with refusing(self.name):
            runpy.run_module(MODULES[self.name], run_name="__main__", alter_sys=True)
        self._folder.leave()  # a supervisor that was killed cannot
        # A fork ends without running destructors. Freeing its nodes makes them leave DDS in good
        # order, or their peers would go on sending to them.
        gc.unfreeze()
        gc.collect()

    @property
    def is_starting(self) -> bool:
        return not self.is_up and self._restart_at != math.inf

    def tend(self) -> None:
        if self._restart_at is not None:
            if time.monotonic() >= self._restart_at:
                self._start()
            return
        status = self.process.exitcode
        if not self.is_up and self._folder.ready_pid(self.name) == self.process.pid:
            self.is_up, self.was_ready, self._delay = True, True, FIRST_DELAY
        if status is not None:
            self.is_up, self.has_failed = False, not self.was_ready
            if self.has_failed and self.name in DISPENSABLE:
                self._folder.say_ready(self.name, pid=-1)
            if status not in (BAD_INPUT, NO_LIBRARY):  # or it has said why itself
                say(f"{self.name} ended with status {status}")
            # The arbiter may have died with the watchdog, and then nobody is sending zero.
            delay = self._delay - FIRST_DELAY * (self.name == "watchdog")
            self._restart_at = time.monotonic() + (math.inf if status == NO_LIBRARY else delay)
            self._delay = min(self._delay * 2, MAX_DELAY)


def supervise(names: Sequence[str], namespace: str, ros_arguments: Sequence[str]) -> int:
    """Runs until a signal ends it. Says `ready` once every node is up."""
    signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
    _show_as(f"{ITSELF} in /{namespace.strip('/')}", ITSELF)
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # as the nodes do
    with relayed_output(), refusing(ITSELF), launch_folder([*names, ITSELF], namespace) as folder:
        os.environ[VARIABLE] = folder.path
        load_shared()
        gc.freeze()  # a collection would write to every object, and so copy its page
        children = [_Child(name, ros_arguments, folder) for name in names]
        try:
            return _tend(children, folder)
        finally:
            _stop(children)


def _tend(children: Sequence[_Child], folder: LaunchFolder) -> int:
    announced = False
    while True:
        period = STARTING_PERIOD if any(child.is_starting for child in children) else RUNNING_PERIOD
        if (heard := signal.sigtimedwait(_AWAITED, period)) and heard.si_signo in ENDINGS:
            return 0
        for child in children:
            child.tend()
            if child.has_failed and child.name not in DISPENSABLE:
                return BAD_INPUT if child.process.exitcode in (BAD_INPUT, NO_LIBRARY) else 1
        if not announced and all(child.was_ready or child.has_failed for child in children):
            announced = True
            folder.say_ready(ITSELF)
            say("ready")


def _stop(children: Sequence[_Child]) -> None:
    running = {c.process: c.process.pid for c in children if c.process.pid and c.process.is_alive()}
    for process, pid in running.items():
        process.terminate()
        os.kill(pid, signal.SIGCONT)
    for process in running:
        process.join(PATIENCE)
        process.kill()
        process.join()


def _show_as(in_ps: str, in_top: str) -> None:
    """Forks would otherwise all look like their parent."""
    setproctitle.setproctitle(in_ps)
    setproctitle.setthreadtitle(in_top)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--namespace", default="")
    parser.add_argument("--ends-with-parent", action="store_true")
    parser.add_argument("processes", nargs="+", choices=MODULES)
    ours = [*sys.argv, "--ros-args"].index("--ros-args")
    options = parser.parse_args(sys.argv[1:ours])
    if options.ends_with_parent:
        tie_to_parent(os.getppid(), signal.SIGTERM)
    return supervise(options.processes, options.namespace, sys.argv[ours:])


if __name__ == "__main__":
    sys.exit(main())
