"""Just after a start, a node that seems absent may only be unheard of: discovery takes seconds."""

import asyncio
import time
from collections.abc import Callable

YOUTH = 10.0  # s


class Discovery:
    def __init__(self) -> None:
        self._over_at = time.monotonic() + YOUTH

    async def wait_for(self, is_found: Callable[[], bool], patience: float = YOUTH) -> None:
        """Returns at once when that time is over, so that a real absence holds up nothing."""
        give_up = min(self._over_at, time.monotonic() + patience)
        while not is_found() and time.monotonic() < give_up:
            await asyncio.sleep(0.05)
