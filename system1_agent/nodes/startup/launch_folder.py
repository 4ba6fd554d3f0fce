"""What the processes of one launch keep for each other, and for those started in their place.

It lives in memory and ends with the launch, so a new launch starts from the robot file again.
"""

from __future__ import annotations

import json
import os
import socket
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...vocabulary import InputError

VARIABLE = "SYSTEM1_LAUNCH_FOLDER"
MISSED_ESTOP = "missed_estop"
UNWATCHED = "unwatched"  # from an arbiter's start until the watchdog has heard it


class LaunchFolder:
    """Without a path, as for a node that was started by hand, it keeps nothing."""

    def __init__(self, path: str = "") -> None:
        self.path = path or os.environ.get(VARIABLE, "")

    def read(self, name: str, default: Any = None) -> Any:
        if not self.has(name):
            return default
        return json.loads(Path(self.path, name).read_bytes())

    def write(self, name: str, value: object) -> None:
        if self.path:
            # The folder is gone once the launch has been killed, and then nothing restarts.
            with suppress(OSError):
                draft = Path(self.path, f"{name}.{os.getpid()}")
                draft.write_text(json.dumps(value))
                draft.replace(Path(self.path, name))

    def has(self, name: str) -> bool:
        return bool(self.path) and os.access(f"{self.path}/{name}", os.F_OK)

    def remove(self, name: str) -> None:
        Path(self.path, name).unlink(missing_ok=True)

    def say_ready(self, process: str, pid: int = 0) -> None:
        self.write(f"ready_{process}", pid or os.getpid())

    def ready_pid(self, process: str) -> int:
        return int(self.read(f"ready_{process}", 0))

    def not_ready(self) -> list[str]:
        return [name for name in self.read("processes", []) if not self.ready_pid(name)]


@contextmanager
def launch_folder(processes: Iterable[str], namespace: str) -> Iterator[LaunchFolder]:
    """Raises InputError if this robot has a launch already."""
    with (
        claim("agent", namespace),
        tempfile.TemporaryDirectory(prefix="system1_", dir="/dev/shm") as path,
    ):
        folder = LaunchFolder(path)
        folder.write("processes", list(processes))
        yield folder


def claim(what: str, namespace: str) -> socket.socket:
    """A lock for all users of this machine, which the kernel frees however its holder ends.

    It is only a name in Linux's abstract socket namespace: nothing can connect to it.
    """
    domain, namespace = int(os.environ.get("ROS_DOMAIN_ID") or 0), f"/{namespace.strip('/')}"
    lock = socket.socket(socket.AF_UNIX)
    try:
        lock.bind(f"\0system1 {what} {domain} {namespace[-80:]}")
    except OSError:
        lock.close()
        raise InputError(
            f"an {what} is already running in the namespace {namespace} of ROS domain {domain}; "
            "end it first, or give this robot a namespace of its own"
        ) from None
    return lock
