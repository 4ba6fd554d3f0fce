"""Runs users' blocking code so that a call that hangs holds up nothing else."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class OneAtATime:
    """A thread cannot be cancelled, so a new call waits for an abandoned one and none pile up."""

    def __init__(self) -> None:
        self._running: Future[Any] | None = None

    async def call(self, function: Callable[[], T]) -> T:
        while self._running and not self._running.done():
            await asyncio.sleep(0.02)
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        self._running = future

        def run() -> None:
            try:
                future.set_result(function())
            except BaseException as error:  # even sys.exit() must not end the event loop
                future.set_exception(RuntimeError(f"{type(error).__name__}: {error}"))

        # A daemon, since Python would wait for a pool's thread at exit.
        threading.Thread(target=run, daemon=True).start()
        return await asyncio.wrap_future(future)
