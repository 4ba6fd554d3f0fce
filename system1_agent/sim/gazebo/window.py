"""Gazebo's own window, as an onlooker: the world goes on if it is closed."""

import os
import shutil
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

from ...nodes.startup.children import start_child
from .modules import versions

BROADCASTER = (
    '<plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>'
)
# `gz` leaves the window to a grandchild, which would outlive it. All are in the shell's own group.
_WITH_ITS_CHILDREN = 'trap "kill -KILL 0" TERM; gz sim -g "$@" & wait'


def lacking_for_window() -> str:
    """Why no window can open; empty if one can."""
    if not os.environ.get("DISPLAY"):
        return "there is no display"
    return "" if shutil.which("gz") else "the `gz` command is not on the PATH"


def open_window(environment: Mapping[str, str], folder: Path) -> subprocess.Popen[bytes]:
    version = ["--force-version", versions()["sim"]] if versions()["sim"] else []
    with (folder / "window_log").open("w") as log:
        return start_child(
            ["sh", "-c", _WITH_ITS_CHILDREN, "sh", *version],
            on_orphaned=signal.SIGTERM,
            env=environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
