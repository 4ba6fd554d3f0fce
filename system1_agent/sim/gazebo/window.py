"""Gazebo's own window, as an onlooker: the world goes on if it is closed."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from ...nodes.children import start_child
from ...vocabulary import InputError
from .modules import versions

BROADCASTER = (
    '<plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>'
)


def lacking_for_window() -> str:
    """Why no window can open; empty if one can."""
    if not os.environ.get("DISPLAY"):
        return "there is no display"
    return "" if shutil.which("gz") else "the `gz` command is not on the PATH"


def open_window(environment: Mapping[str, str], folder: Path) -> subprocess.Popen[bytes]:
    if why := lacking_for_window():
        raise InputError(f"Gazebo's window cannot open: {why}")
    version = ["--force-version", versions()["sim"]] if versions()["sim"] else []
    with (folder / "window_log").open("w") as log:
        return start_child(
            ["gz", "sim", "-g", *version],
            env=environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
