"""What the processes of one launch keep for each other, and for those started in their place.

It lives in memory and ends with the launch, so a new launch starts from the robot file again.
"""

from __future__ import annotations

import fcntl
import json
import os
import shutil
import socket
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...vocabulary import InputError

VARIABLE = "SYSTEM1_LAUNCH_FOLDER"
PREFIX = "system1-launch-"
LOST = (
    "the agent's folder in shared memory was deleted, as happens when its user logs out, so a stop "
    "may not get through; start the agent and the robot's drivers again"
)
UNWATCHED = "unwatched"  # from an arbiter's start until the watchdog has heard it


class LaunchFolder:
    """Without a path, as for a node that was started by hand, it keeps nothing."""

    def __init__(self, path: str = "") -> None:
        self.path = path or os.environ.get(VARIABLE, "")
        self._lock: int | None = None

    @property
    def is_lost(self) -> bool:
        return bool(self.path) and not self.has("processes")

    @property
    def identity(self) -> str:
        """It differs for each launch. For nodes that were started by hand, for each boot."""
        return Path(self.path).name or Path("/proc/sys/kernel/random/boot_id").read_text().strip()

    def hold(self) -> None:
        """The folder stays until this process, and each that it forks, has left it or died."""
        self._lock = os.open(self.path, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)

    def leave(self) -> None:
        """Also removes the folders of launches whose processes were all killed."""
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None
        _remove_unheld(Path(self.path).parent)

    def read(self, name: str, default: Any = None) -> Any:
        with suppress(FileNotFoundError):
            return json.loads(Path(self.path, name).read_bytes()) if self.path else default
        return default

    def write(self, name: str, value: object) -> None:
        if self.path:
            with suppress(OSError):  # the arbiter stops the robot if the folder has gone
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
    # systemd gives a service a folder in memory that no logout empties.
    parent = Path(os.environ.get("RUNTIME_DIRECTORY") or "/dev/shm")
    with claim("agent", namespace):
        _remove_unheld(parent)
        folder = LaunchFolder(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
        folder.hold()
        folder.write("processes", list(processes))
        try:
            yield folder
        finally:
            folder.leave()


def _remove_unheld(parent: Path) -> None:
    for entry in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):  # it is held, another user's, or so new that it lacks this file
            (entry / "processes").stat()
            lock = os.open(entry, os.O_RDONLY)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(entry)
            finally:
                os.close(lock)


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
