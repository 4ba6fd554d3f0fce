"""Child processes that cannot outlive their parent, even when it is killed."""

from __future__ import annotations

import ctypes
import os
import signal
import subprocess
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

_PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None)


def start_child(
    command: Sequence[str], *, on_orphaned: signal.Signals = signal.SIGKILL, **options: Any
) -> subprocess.Popen[Any]:
    """Popen, with a signal for when the parent dies.

    Linux sends it when the calling thread ends, so call this from one that lives on.
    """
    tie = partial(tie_to_parent, os.getpid(), on_orphaned)
    return subprocess.Popen(command, preexec_fn=tie, **options)


def tie_to_parent(parent: int, on_orphaned: signal.Signals) -> None:
    """Call this in the child."""
    _libc.prctl(_PR_SET_PDEATHSIG, int(on_orphaned))
    if os.getppid() != parent:
        os._exit(1)


def stop_children(children: Iterable[subprocess.Popen[Any]], patience: float = 5.0) -> None:
    """Asks them all to end, and kills those that do not."""
    running = [child for child in children if child.poll() is None]
    for child in running:
        child.terminate()
        child.send_signal(signal.SIGCONT)
    for child in running:
        try:
            child.wait(patience)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
