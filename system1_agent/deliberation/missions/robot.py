"""The robot as System 2 knows it, and the orders that it gives to the arbiter."""

from __future__ import annotations

import asyncio
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol

from ...vocabulary import Battery, Mode, Move, Order, Pose, Report
from ...vocabulary.orders import next_stop
from ..deciders.trends import Summary
from ..planner.request import Progress

ANSWER_PATIENCE = 5.0  # s, for an order that takes no time
MOVE_PATIENCE = 60.0
PATIENCE_PER_UNIT = 30.0  # s more for each metre or radian
REPEAT_PERIOD = 0.2  # s


class Given(NamedTuple):
    """When the operator's words were given, as an `Order` has it."""

    stamp: float = 0.0
    last_stop: int = 0


class Sender(Protocol):
    def now(self) -> float: ...

    def send(self, order: Order) -> None: ...


class Robot(Sender, Protocol):
    async def evidence(self) -> Summary:
        """What the sensors have said lately; empty while the arbiter is silent."""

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

    def last_stop(self, waited: float = 0.0) -> int:
        """The stop that an order names, if it was given so many seconds ago."""

    def wanders(self) -> bool: ...

    async def answer(self, case_id: str, *, drop: bool) -> tuple[bool, str]:
        """Releases what that case is about, unless its question has closed."""

    async def call(self, service: str) -> tuple[bool, str]:
        """One of the arbiter's, such as reset. Raises InputError if it does not answer."""

    async def holding(self) -> str:
        """What would hold the robot now, with the remedy; empty if nothing would."""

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
    def __init__(self, robot: Sender) -> None:
        self.last_stop = 0  # the one that the task under way may end
        self.agent = ""  # what an outside agent has asked for, if these are its orders
        self.cut_short = 0.0  # m or rad that the last move had made, if it was not completed
        self._robot = robot
        self._prefix = uuid.uuid4().hex[:8]
        self._count = 0
        self._awaited: dict[str, asyncio.Future[Report]] = {}
        self._stopping: asyncio.Task[Report] | None = None

    def is_mine(self, order: Order) -> bool:
        return order.id.startswith(self._prefix)

    def take(self, report: Report) -> None:
        if report.order_id.startswith(self._prefix) and not report.done:
            self.cut_short = abs(report.amount)
        awaited = self._awaited.pop(report.order_id, None)
        if awaited and not awaited.done():
            awaited.set_result(report)

    def stop(self) -> asyncio.Task[Report]:
        """It is repeated until the arbiter has confirmed it, whether or not anybody waits."""
        if not self._stopping or self._stopping.done():
            order, report = self._send(Move.STOP)
            self._stopping = asyncio.create_task(self._repeat(order, report))
            self.last_stop = next_stop(self.last_stop)
        return self._stopping

    async def carry_out(
        self, move: Move, amount: float = 0.0, slowly: bool = False
    ) -> Report | None:
        """The arbiter's report; None if none came, in which case the robot is told to stop."""
        # Motion takes the robot's time, which a simulation slows down.
        moves = bool(amount) or move in (Move.GO_ROUND_LEFT, Move.GO_ROUND_RIGHT)
        clock = self._robot.now if moves else time.monotonic
        patience = MOVE_PATIENCE + PATIENCE_PER_UNIT * abs(amount) if moves else ANSWER_PATIENCE
        if move is not Move.STOP and self._stopping and not self._stopping.done():
            # A repetition of that stop would end this move.
            await asyncio.wait([self._stopping], timeout=ANSWER_PATIENCE)
        started = clock()
        report = self.stop() if move is Move.STOP else self._send(move, amount, slowly)[1]
        while not report.done() and abs(clock() - started) < patience:
            await asyncio.wait([report], timeout=REPEAT_PERIOD)
        if report.done():
            return report.result()
        self.stop()
        return None

    def _send(
        self, move: Move, amount: float = 0.0, slowly: bool = False
    ) -> tuple[Order, asyncio.Future[Report]]:
        self._count += 1
        name, now = f"{self._prefix}-{self._count}", self._robot.now()
        order = Order(name, move, amount, now, slowly=slowly, agent=self.agent)
        if move not in (Move.SLOW_DOWN, Move.SPEED_UP):  # which belong to no task
            order = replace(order, last_stop=self.last_stop)
        self.cut_short *= move is Move.STOP
        report = self._awaited[order.id] = asyncio.get_running_loop().create_future()
        self._robot.send(order)
        return order, report

    async def _repeat(self, order: Order, report: asyncio.Future[Report]) -> Report:
        while not (await asyncio.wait([report], timeout=REPEAT_PERIOD))[0]:
            self._robot.send(order)
        return report.result()
