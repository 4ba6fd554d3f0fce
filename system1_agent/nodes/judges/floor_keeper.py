"""Keeps what a camera has learnt in step with the disk, for which no frame ever waits."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...perception.camera.floor_memory import FloorSample
from ...perception.camera.judge import CameraJudge
from ...perception.models.model import Model
from ...recording.floor_store import FloorStore
from ...vocabulary import InputError


class FloorKeeper:
    def __init__(
        self, judge: CameraJudge, store: FloorStore, worker: Executor, say: Callable[[str], object]
    ) -> None:
        self.fault = ""
        self._judge, self._store, self._worker, self._say = judge, store, worker, say
        self._job: Future[tuple[list[FloorSample], Model | None]] | None = None
        self._learnt: Path | None = None  # the newest model that online learning has fitted
        judge.floors.restore(store.load())
        if store.unreadable:
            say(f"{len(store.unreadable)} floors cannot be read, such as {store.unreadable[0]}")

    def advance(self, *, saves: bool) -> None:
        if self._job is None:
            samples = list(self._judge.floors.samples) if saves else None
            self._job = self._worker.submit(self._visit_disk, samples)
        elif self._job.done():
            job, self._job = self._job, None
            try:
                (deleted, model), self.fault = job.result(), ""
            except (OSError, InputError) as error:
                self.fault = str(error)
                return
            if deleted:
                self._judge.floors.forget(deleted)
            if model and not self._judge.settings.model:
                self._judge.model = model
                self._say(f"it now uses the model {model.folder}")

    def save(self) -> None:
        """At the end, once the worker has stopped."""
        with suppress(OSError):
            self._store.sync(self._judge.floors.samples)

    def _visit_disk(
        self, samples: list[FloorSample] | None
    ) -> tuple[list[FloorSample], Model | None]:
        settings, model = self._judge.settings, None
        newest = next(reversed(self._store.models()), None) if settings.adapts else None
        if newest != self._learnt:
            self._learnt = newest
            model = self._judge.load(replace(settings, model=str(newest or "")))
        return [] if samples is None else self._store.sync(samples), model
