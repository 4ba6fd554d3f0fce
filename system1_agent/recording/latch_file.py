"""Keeps the latches through a restart of the arbiter, or of the robot.

An order to stop is kept too, but only for an arbiter that the same launch starts again: the
operator did not ask for that restart, and may not know of it.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..arbitration.interlocks import TOLD_TO_STOP

FORMAT = 1
UNREADABLE = "unreadable_latch_file"


class LatchFile:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "latches.json"
        self.fault = ""
        self._writer = ThreadPoolExecutor(max_workers=1)

    def load(self) -> tuple[str, ...]:
        """A file that cannot be read may have held a latch, so it counts as one."""
        try:
            kept = json.loads(self.path.read_bytes())
            latches = tuple(str(name) for name in kept["latches"])
            return (*latches, *[TOLD_TO_STOP] * (kept.get("stopped_under") == os.getppid()))
        except (FileNotFoundError, NotADirectoryError):
            return ()
        except (OSError, ValueError, KeyError, TypeError):
            return (UNREADABLE,)

    def save(self, latches: tuple[str, ...]) -> None:
        """Returns at once; the disk is another thread's business."""
        self._writer.submit(self._write, latches)

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, latches: tuple[str, ...]) -> None:
        draft = self.path.with_suffix(".new")
        kept = {"format": FORMAT, "latches": [name for name in latches if name != TOLD_TO_STOP]}
        if TOLD_TO_STOP in latches:
            kept["stopped_under"] = os.getppid()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("w") as file:
                json.dump(kept, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)
            self.fault = ""
        except OSError as error:
            self.fault = f"latches will not survive a restart: {self.path}: {error.strerror}"
