"""The robot as System 2 knows it, and the orders that it gives to the arbiter."""

from __future__ import annotations

import asyncio
import time
import uuid
from collections.abc import Callable
from typing import Protocol

from ...vocabulary import Battery, Mode, Move, Order, Pose, Report
from ..deciders.trends import Summary
from ..planner.request import Progress

ANSWER_PATIENCE = 5.0  # s, for an order that takes no time
MOVE_PATIENCE = 60.0
PATIENCE_PER_UNIT = 30.0  # s more for each metre or radian


class Robot(Protocol):
    async def evidence(self) -> Summary:
        """What the sensors have said lately; empty while the arbiter is silent."""

    def now(self) -> float: ...

    def pose(self) -> Pose | None:
        """By odometry, if that is fresh."""

    def map_pose(self) -> Pose | None:
        """In `places.frame`, if the robot is localised."""

    def battery(self) -> Battery | None: ...

    def frame(self) -> bytes:
        """A small JPEG of the camera's view; empty if there is none, or it may not be sent."""

    def mode(self) -> Mode | None:
        """None while the arbiter is silent."""

    def is_stopped(self) -> bool:
        """Whether it obeys an order to stop."""

    def send(self, order: Order) -> None: ...

    async def call(self, service: str) -> tuple[bool, str]:
        """One of the arbiter's: status, reset, release or release_drop. Raises InputError if it
        does not answer."""

    async def set_mode(self, mode: Mode) -> None:
        """Raises InputError if that is refused."""

    async def enforce_zones(self) -> bool:
        """Hands the stored zones to the arbiter. False if it did not confirm them."""

    def near_dock(self, is_near: bool) -> None:
        """Keeps up the heartbeat that lets the robot creep right up to its dock, or ends it."""


class Navigation(Protocol):
    """The other packages that can drive the robot. Their failures raise ToolError."""

    def can_navigate(self) -> bool: ...

    def can_dock(self) -> bool: ...

    async def navigate(self, goal: Pose, *, in_map: bool, progress: Progress) -> None:
        """The goal lies in `places.frame`, or else in that of the odometry."""

    async def dock(self, near_dock: Callable[[bool], None]) -> None: ...

    async def undock(self) -> None: ...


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
