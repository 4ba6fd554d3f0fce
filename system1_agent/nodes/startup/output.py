"""Keeps a paused terminal, a full pipe or a slow disk from holding up whoever writes a line."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# ROS writes its log files on the thread that logs, and fails to start if it cannot make them.
NO_LOG_FILES = ["--ros-args", "--disable-external-lib-logs"]
PATIENCE = 1.0  # s for the last lines


@contextmanager
def relayed_output() -> Iterator[None]:
    """This process and its children write into pipes, which lose lines when they are full."""
    if os.isatty(2):
        os.environ.setdefault("RCUTILS_COLORIZED_OUTPUT", "1")
    relays = []
    for stream in (1, 2):
        (source, sink), target = os.pipe(), os.dup(stream)
        os.set_blocking(sink, False)
        os.dup2(sink, stream)
        os.close(sink)
        relay = threading.Thread(target=_relay, args=(source, target), daemon=True)
        relay.start()
        relays.append((stream, target, relay))
    try:
        yield
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        for stream, target, relay in relays:
            os.dup2(target, stream)
            relay.join(PATIENCE)


@contextmanager
def kept_off_stdout() -> Iterator[None]:
    """Fast DDS writes its own errors there, where they would spoil what a command prints."""
    target = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(target, 1)
        os.close(target)


def say(line: str, stream: int = 1) -> None:
    """One write, or another process's log could land between a line and its end."""
    with suppress(OSError):
        os.write(stream, f"{line}\n".encode(errors="backslashreplace"))


def _relay(source: int, target: int) -> None:
    while data := os.read(source, 4096):
        with suppress(OSError):  # the terminal has gone
            while data:
                data = data[os.write(target, data) :]
