"""Lets Ctrl-C end a drive only between two steps, so that no bag is left with half a message."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interruption:
    """Until the first `check` a signal interrupts at once. A second one never does."""

    def __init__(self) -> None:
        self._is_deferred = self._is_asked = False

    @contextmanager
    def listening(self) -> Iterator[None]:
        before = {number: signal.signal(number, self._ask) for number in _SIGNALS}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def check(self) -> None:
        self._is_deferred = True
        if self._is_asked:
            raise KeyboardInterrupt

    def _ask(self, *_: object) -> None:
        self._is_asked = True
        if not self._is_deferred:
            self.check()
