"""Keeps the latches through a restart of the arbiter, or of the robot."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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
            return tuple(str(name) for name in json.loads(self.path.read_bytes())["latches"])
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
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("w") as file:
                json.dump({"format": FORMAT, "latches": latches}, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)
            self.fault = ""
        except OSError as error:
            self.fault = f"latches will not survive a restart: {self.path}: {error.strerror}"
