"""Keeps the latches through a restart of the arbiter, or of the robot."""

import json
import os
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from ..vocabulary import Restore
from .trace.records import MALFORMED, from_record, to_record

FORMAT = 1
UNREADABLE = "unreadable_latch_file"


class LatchFile:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "latches.json"
        self.fault = ""
        # Even a full disk has room for its name, so while it is there a latch may be unsaved.
        self._draft = self.path.with_suffix(".new")
        self._writer = ThreadPoolExecutor(max_workers=1)
        self._latest: tuple[Restore, Future[None]] | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._latest and not self._latest[1].done())

    def load(self) -> Restore:
        """A file that cannot be read, or was left half written, may have held a latch."""
        try:
            if self._draft.exists():
                return Restore((UNREADABLE,))
            kept: Restore = from_record(Restore, json.loads(self.path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return Restore(())
        except (OSError, *MALFORMED):
            return Restore((UNREADABLE,))
        return kept

    def try_out(self) -> None:
        """Sets `fault` if the disk would refuse a latch."""
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=self.path.parent, buffering=0) as file:
                file.write(b"{}")
        except OSError as error:
            self._refused(error)

    def save(self, kept: Restore) -> None:
        """Returns at once; the disk is another thread's business."""
        if self._latest:
            self._latest[1].cancel()  # unless it is being written already
        self._latest = kept, self._writer.submit(self._write, kept)

    def retry(self) -> None:
        if self.fault and self._latest and not self.is_busy:
            self.save(self._latest[0])

    def close(self) -> None:
        self.retry()
        self._writer.shutdown()

    def _write(self, kept: Restore) -> None:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with self._draft.open("w") as file:
                json.dump({"format": FORMAT, **to_record(kept)}, file)
                file.flush()
                os.fsync(file.fileno())
            self._draft.replace(self.path)
            self.fault = ""
        except OSError as error:
            self._refused(error)

    def _refused(self, error: OSError) -> None:
        self.fault = f"the latches cannot be saved in {self.path.parent} ({error.strerror})"
