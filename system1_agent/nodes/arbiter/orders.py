"""Takes orders and the operator's services, and answers them."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from std_srvs.srv import Trigger

from system1_agent import msg
from system1_agent.srv import Answer

from ...arbitration.safety.interlocks import TOLD_TO_STOP, Interlocks
from ...recording.latch_file import LatchFile
from ...vocabulary import Input, InputError, Move, Order, Release, Report, Reset, Step, WithoutZones
from ...vocabulary.orders import stop_before
from ..base.agent_node import AgentNode
from ..base.records import from_message, to_message
from .status import Status

DISK_PATIENCE = 0.5  # s for which the confirmation of a stop waits until that is on disk
STALLED = "the arbiter was stalled, so this request may be an old one; ask again"
SERVICES: dict[str, tuple[Input, str]] = {  # with the event that tells of success
    "reset": (Reset(), "reset"),
    "release": (Release(), "released"),
    "release_drop": (Release(drop=True), "released"),
    "drive_without_zones": (WithoutZones(), "zones_waived"),
}


class Orders:
    def __init__(
        self,
        node: AgentNode,
        step: Callable[[Input], Step],
        announce: Callable[[str, str], None],
        status: Status,
        latch_file: LatchFile,
    ) -> None:
        self._node, self._step, self._announce = node, step, announce
        self._status, self._latch_file = status, latch_file
        self._last_stop, self._stopped_at = 1, -math.inf
        self._unsent: list[Report] = []
        self._stop_id: str | None = None
        self._reports = node.create_publisher(msg.Report, "system1/reports", 50)
        node.listen(msg.Order, "system1/orders", self._on_order, 50)
        node.create_service(Trigger, "system1/status", self._tell_status)
        node.create_service(Trigger, "system1/holding", self._tell_holding)
        for name, (request, success) in SERVICES.items():
            node.create_service(Trigger, f"system1/{name}", partial(self._serve, request, success))
        node.create_service(Answer, "system1/answer", self._answer)

    @property
    def last_stop_age(self) -> float:
        return time.monotonic() - self._stopped_at

    def count(self, interlocks: Interlocks) -> bool:
        """Whether the number of the last stop has risen."""
        has_risen = interlocks.stop.number != self._last_stop
        self._last_stop = interlocks.stop.number
        if has_risen and interlocks.lasting:  # or it only goes on from the last run's number
            self._stopped_at = time.monotonic()
        return has_risen

    def report(self, *reports: Report) -> None:
        """Call it after each step, once the latches have been handed to the disk."""
        self._unsent += reports
        if self._unsent and not (self._latch_file.is_busy and self.last_stop_age < DISK_PATIENCE):
            for report in self._unsent:
                if report.order_id == self._stop_id and (fault := self._latch_file.fault):
                    report = replace(
                        report, warning=f"This stop may not outlast a reboot, because {fault}."
                    )
                self._reports.publish(to_message(msg.Report, report))
            self._unsent.clear()

    def _on_order(self, message: msg.Order) -> None:
        try:
            order = from_message(Order, message, agent=message.agent[:200])
        except InputError:
            self.report(Report.refusal(message.id, f"the move must be one of {', '.join(Move)}"))
            return
        if order.move is Move.STOP:
            self._stop_id = order.id
            self._step(order)
            self._announce(TOLD_TO_STOP, order.id)  # its sender may be gone before others hear it
            return
        if waited := self._node.intake.stalled:
            named = order.last_stop or stop_before(self._last_stop, self.last_stop_age, waited)
            order = replace(order, stamp=order.stamp or self._node.now() - waited, last_stop=named)
        self._step(order)

    def _tell_status(self, _: Any, response: Any) -> Any:
        response.success, response.message = True, self._status.lines()
        if self._latch_file.fault:
            response.message += f"\nA stop may not outlast a reboot: {self._latch_file.fault}."
        return response

    def _tell_holding(self, _: Any, response: Any) -> Any:
        response.success = True
        response.message = "\n".join(" ".join(line.split()) for line in self._status.hold())
        return response

    def _answer(self, request: Any, response: Any) -> Any:
        return self._serve(Release(request.drop, request.case_id), "released", request, response)

    def _serve(self, request: Input, success: str, _: Any, response: Any) -> Any:
        if self._node.intake.is_catching_up:
            response.success, response.message = False, STALLED
            return response
        events = {event.name: event.detail for event in self._step(request).events}
        response.success = success in events
        response.message = events.get(success) or events.get(f"{success}_refused", "")
        response.message = "\n".join(filter(None, [response.message, self._status.holding()]))
        return response
