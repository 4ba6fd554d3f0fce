"""Chooses the frames that a trace keeps, and writes them beside the arbiter's latest run.

On a robot this runs in the camera's process, so that no frame ever crosses to the arbiter's.
"""

from __future__ import annotations

import base64
import math
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from ...perception.camera.images import decode, small_jpeg
from ...perception.stamps import Stamps
from ...settings import Settings
from ...vocabulary import ImageReading, InputError, Mount
from ..moments import Frame
from .parts import PartWriter
from .records import to_line, to_record
from .runs import FRAMES, latest_run, part_number, part_path, parts_of

FORMAT = 1
AROUND = 2.0  # s before and after a stop or a case
CLOSEST = 0.1  # s between two frames, however fast stops follow each other
QUALITY = 90
MAX_WAITING = 32  # frames


class _Camera:
    def __init__(self, latency: float) -> None:
        self.stamps = Stamps(latency)
        self.newest: Frame | None = None
        self.recent: deque[Frame] = deque()  # not kept, unless something happens soon
        self.chosen_at = self.kept_at = -math.inf


class FrameKeeper:
    """Without `run`, frames go to the latest in `traces`, and are dropped if the disk lags."""

    def __init__(self, traces: Path, settings: Settings, run: Path | None = None) -> None:
        self._traces, self._only_run, self._storage = traces, run, settings.storage
        self._cameras = {name: _Camera(sensor.latency) for name, sensor in settings.sensors.items()}
        self._marked_at = self._moved_at = -math.inf
        self._parts = PartWriter(settings.storage.max_megabytes)
        self._encoder = ThreadPoolExecutor(max_workers=1)
        self._slots = threading.Semaphore(MAX_WAITING)
        self._run: Path | None = None
        self._part = 0
        self._fault = ""

    @staticmethod
    def is_wanted(settings: Settings) -> bool:
        return settings.storage.trace and settings.storage.frames != "none"

    @property
    def fault(self) -> str:
        return self._fault or self._parts.fault

    def see(self, now: float, reading: ImageReading, mount: Mount | None) -> None:
        camera = self._cameras[reading.sensor]
        if (captured := camera.stamps.captured(now, reading.stamp)) is None:
            return
        camera.newest = frame = Frame(captured, reading, mount)
        if 0 <= captured - camera.chosen_at < 0.95 / self._storage.frame_rate:
            return
        camera.chosen_at = captured
        camera.recent.append(frame)
        while not 0 <= captured - camera.recent[0].captured <= AROUND:
            camera.recent.popleft()
        is_driving = self._storage.frames == "drive" and abs(now - self._moved_at) <= AROUND / 2
        if is_driving or abs(now - self._marked_at) <= AROUND:
            self._keep_recent(camera)

    def moves(self, now: float) -> None:
        self._moved_at = now

    def mark(self, now: float) -> None:
        """A stop has begun, or a case was opened."""
        self._marked_at = now
        for camera in self._cameras.values():
            if camera.newest:
                camera.recent.append(camera.newest)
                self._keep_recent(camera)

    def close(self) -> None:
        self._encoder.shutdown()
        self._parts.close()

    def _keep_recent(self, camera: _Camera) -> None:
        closest = min(CLOSEST, 0.5 / self._storage.frame_rate)
        while camera.recent:
            frame = camera.recent.popleft()
            is_new = not 0 <= frame.captured - camera.kept_at < closest
            if is_new and self._slots.acquire(blocking=self._only_run is not None):
                camera.kept_at = frame.captured
                self._encoder.submit(self._write, frame).add_done_callback(
                    lambda _: self._slots.release()
                )

    def _write(self, frame: Frame) -> None:
        run = self._only_run or latest_run(self._traces)
        self._fault = "" if run else f"no frames are kept: {self._traces} holds no arbiter's trace"
        if run is None:
            return
        if run != self._run:  # an earlier camera judge may have left parts in it
            self._part = max(map(part_number, parts_of(run, FRAMES)), default=0)
        if run != self._run or self._parts.wants_part:
            self._run, self._part = run, self._part + 1
            header = to_line({"format": FORMAT, "part": self._part})
            self._parts.begin(part_path(run, FRAMES, self._part), header)
        with suppress(InputError):  # the judgment of that frame says what is wrong with it
            record = {
                "sensor": frame.reading.sensor,
                "captured": frame.captured,
                "mount": to_record(frame.mount),
                "jpeg": base64.b64encode(small_jpeg(decode(frame.reading), QUALITY)).decode(),
            }
            self._parts.add(to_line(record))
