"""The robot as System 2 knows it, and the orders that it gives to the arbiter."""

from __future__ import annotations

import asyncio
import time
import uuid
from typing import Protocol

from ...vocabulary import Move, Order, Pose, Report
from ..deciders.trends import Trends

ANSWER_PATIENCE = 5.0  # s, for an order that takes no time
MOVE_PATIENCE = 60.0
PATIENCE_PER_UNIT = 30.0  # s more for each metre or radian


class Robot(Protocol):
    @property
    def trends(self) -> Trends: ...

    def now(self) -> float: ...

    def pose(self) -> Pose | None:
        """By odometry, if that is fresh."""

    def frame(self) -> bytes:
        """A small JPEG of the camera's view; empty if there is none, or it may not be sent."""

    def status(self) -> str: ...

    def is_stopped(self) -> bool:
        """Whether it obeys an order to stop."""

    def send(self, order: Order) -> None: ...

    async def release(self, *, drop: bool) -> bool:
        """Tells the arbiter that what holds the robot is harmless. False if it did not hear."""


class Orders:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._prefix = uuid.uuid4().hex[:8]
        self._count = 0
        self._awaited: dict[str, asyncio.Future[Report]] = {}

    def is_mine(self, order: Order) -> bool:
        return order.id.startswith(self._prefix)

    def take(self, report: Report) -> None:
        awaited = self._awaited.get(report.order_id)
        if awaited and not awaited.done():
            awaited.set_result(report)

    def send(self, move: Move, amount: float = 0.0) -> str:
        self._count += 1
        order = Order(f"{self._prefix}-{self._count}", move, amount)
        self._robot.send(order)
        return order.id

    async def carry_out(self, move: Move, amount: float = 0.0) -> Report | None:
        """The arbiter's report; None if none came, in which case the robot is told to stop."""
        # Motion takes the robot's time, which a simulation slows down.
        moves = bool(amount) or move in (Move.GO_ROUND_LEFT, Move.GO_ROUND_RIGHT)
        clock = self._robot.now if moves else time.monotonic
        patience = MOVE_PATIENCE + PATIENCE_PER_UNIT * abs(amount) if moves else ANSWER_PATIENCE
        started = clock()
        name = self.send(move, amount)
        report: asyncio.Future[Report] = asyncio.get_running_loop().create_future()
        self._awaited[name] = report
        try:
            while not report.done() and abs(clock() - started) < patience:
                await asyncio.wait([report], timeout=0.2)
        finally:
            del self._awaited[name]
        if report.done():
            return report.result()
        self.send(Move.STOP)
        return None
