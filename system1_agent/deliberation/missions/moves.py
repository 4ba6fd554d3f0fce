"""The arbiter's own moves, as one task orders them."""

from __future__ import annotations

import asyncio
import math

from ...vocabulary import Move, Pose, Report
from .resources import MissionResources
from .result import UNCONFIRMED, ShowProgress
from .tool import ToolError

NO_REPORT = "the arbiter did not report; is it running?"
PROGRESS_PERIOD = 1.0


class Moves:
    def __init__(self, means: MissionResources, show: ShowProgress) -> None:
        self.distance, self.estimated, self.slowly = 0.0, False, False
        self.stage = ""  # which is told again with the distance, while a move lasts
        self._means, self._show = means, show

    def show(self, stage: str) -> None:
        self.stage = stage
        self._show(stage, self.distance)

    async def order(self, move: Move, amount: float = 0.0) -> Report:
        """Raises ToolError unless the move was at least begun."""
        start = self._means.robot.pose()
        going = asyncio.ensure_future(self._means.orders.carry_out(move, amount, self.slowly))
        try:
            while not (await asyncio.wait([going], timeout=PROGRESS_PERIOD))[0]:
                if start and move is not Move.TURN and (at := self._means.robot.pose()):
                    self._show(self.stage, self.distance + apart(at, start))
        finally:
            going.cancel()
        if (report := going.result()) is None:
            raise ToolError("refused", UNCONFIRMED if move is Move.STOP else NO_REPORT)
        if report.refused:
            raise ToolError("refused", f"the move {report.reason}")
        self.distance += 0.0 if move is Move.TURN else abs(report.amount)
        self.estimated |= report.estimated
        return report

    async def complete(self, move: Move, amount: float = 0.0) -> Report:
        """Raises ToolError unless the move was completed."""
        if not (report := await self.order(move, amount)).done:
            raise ToolError("stopped_short", describe(move, report), abs(report.amount))
        return report


def apart(one: Pose, other: Pose) -> float:
    return math.hypot(one.x - other.x, one.y - other.y)


def describe(move: Move, report: Report) -> str:
    if not (report.done or report.amount):
        return f"the move {report.reason}"
    about = "an estimated " if report.estimated else ""
    if move is Move.TURN:
        made = f"turned {about}{abs(math.degrees(report.amount)):.0f} degrees"
    else:
        made = f"drove {about}{abs(report.amount):.2f} m"
    return made if report.done else f"{made}; the move {report.reason}"
