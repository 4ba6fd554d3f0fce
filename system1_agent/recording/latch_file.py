"""Keeps the latches through a restart of the arbiter, or of the robot."""

import json
import os
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

FORMAT = 1
UNREADABLE = "unreadable_latch_file"


class LatchFile:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "latches.json"
        self.fault = ""
        # Even a full disk has room for its name, so while it is there a latch may be unsaved.
        self._draft = self.path.with_suffix(".new")
        self._writer = ThreadPoolExecutor(max_workers=1)
        self._latest: tuple[tuple[str, ...], Future[None]] | None = None

    def load(self) -> tuple[str, ...]:
        """A file that cannot be read, or was left half written, may have held a latch."""
        try:
            if self._draft.exists():
                return (UNREADABLE,)
            return tuple(str(name) for name in json.loads(self.path.read_bytes())["latches"])
        except (FileNotFoundError, NotADirectoryError):
            return ()
        except (OSError, ValueError, KeyError, TypeError):
            return (UNREADABLE,)

    def save(self, latches: tuple[str, ...]) -> None:
        """Returns at once; the disk is another thread's business."""
        self._latest = latches, self._writer.submit(self._write, latches)

    def retry(self) -> None:
        if self.fault and self._latest and self._latest[1].done():
            self.save(self._latest[0])

    def close(self) -> None:
        self.retry()
        self._writer.shutdown()

    def _write(self, latches: tuple[str, ...]) -> None:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with self._draft.open("w") as file:
                json.dump({"format": FORMAT, "latches": latches}, file)
                file.flush()
                os.fsync(file.fileno())
            self._draft.replace(self.path)
            self.fault = ""
        except OSError as error:
            self.fault = f"the latches cannot be saved: {self.path}: {error.strerror}"
