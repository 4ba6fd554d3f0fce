"""Lets many robots take turns at one model."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from .request import PlannerBusyError

MAX_WAITING = 64
MAX_WAITING_PER_ROBOT = 2  # a case, and a mission's turn
MAX_ROBOTS_REMEMBERED = 1024


class FairQueue:
    """Cases go before missions. Among either, the robot whose last turn is longest ago goes next,
    so one that gave up waiting keeps its place, and one that asks often gains nothing by it."""

    def __init__(self) -> None:
        self._waiting: dict[asyncio.Future[bool], tuple[str, bool]] = {}  # whose, and if urgent
        self._last_turn: dict[str, int] = {}
        self._turns = itertools.count()
        self._taken = False

    def __len__(self) -> int:
        return len(self._waiting)

    @asynccontextmanager
    async def turn(
        self, robot: str, patience: float, *, urgent: bool = False
    ) -> AsyncIterator[None]:
        """Raises PlannerBusyError when the queue is full, or after waiting `patience` seconds."""
        if sum(whose == robot for whose, _ in self._waiting.values()) >= MAX_WAITING_PER_ROBOT:
            raise PlannerBusyError("the planner is busy with this robot's earlier requests")
        granted: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting[granted] = robot, urgent
        if len(self._waiting) > MAX_WAITING:
            last = max(reversed(self._waiting), key=self._rank)
            del self._waiting[last]
            last.set_result(False)
        try:
            self._grant()
            await asyncio.wait([granted], timeout=patience)
            if not (granted.done() and granted.result()):
                raise PlannerBusyError("the planner is busy with other requests")
            yield
        finally:
            self._waiting.pop(granted, None)
            if granted.done() and granted.result():
                self._taken = False
                self._grant()

    def _rank(self, waiter: asyncio.Future[bool]) -> tuple[bool, int]:
        robot, urgent = self._waiting[waiter]
        return not urgent, self._last_turn.get(robot, -1)

    def _grant(self) -> None:
        if self._taken or not self._waiting:
            return
        first = min(self._waiting, key=self._rank)
        robot, _ = self._waiting.pop(first)
        self._last_turn.pop(robot, None)
        self._last_turn[robot] = next(self._turns)
        if len(self._last_turn) > MAX_ROBOTS_REMEMBERED:
            del self._last_turn[next(iter(self._last_turn))]
        self._taken = True
        first.set_result(True)
