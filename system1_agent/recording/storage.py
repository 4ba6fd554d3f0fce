"""Where one robot keeps what it stores."""

import os
from pathlib import Path

from ..settings import Settings


def storage_folder(settings: Settings | None, namespace: str) -> Path:
    """Robots that share a machine or a robot file must not share latches."""
    below = namespace.strip("/")
    if settings and settings.storage.directory:
        return Path(settings.storage.directory).expanduser() / below
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    return home / "system1_agent" / f"domain_{os.environ.get('ROS_DOMAIN_ID') or 0}" / below
