"""Where one robot keeps what it stores."""

import os
from contextlib import suppress
from pathlib import Path

from ..settings import Settings

_STORED = ("traces", "latches", "habits", "notes", "floors", "places", "phrases", "page")


def storage_folder(settings: Settings | None, namespace: str) -> Path:
    """Robots that share a machine or a robot file must not share latches."""
    below = namespace.strip("/")
    if settings and settings.storage.directory:
        return Path(settings.storage.directory).expanduser() / below
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    return home / "system1_agent" / f"domain_{os.environ.get('ROS_DOMAIN_ID') or 0}" / below


def make_private(folder: Path) -> None:
    """What is stored shows a home, so it is for its owner alone.

    A folder that holds other things too, as a home folder does, keeps its own mode.
    """
    # Whoever writes there next reports a disk that refuses. A FAT memory stick has no modes.
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        entries = list(folder.iterdir())
        ours = [entry for entry in entries if entry.name.partition(".")[0] in _STORED]
        for path in [*ours, *[folder] * (ours == entries)]:
            path.chmod(0o700 if path.is_dir() else 0o600)
