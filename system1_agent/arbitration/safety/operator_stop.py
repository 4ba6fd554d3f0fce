"""The operator's stop, and the numbers by which an order names the stop that it ends."""

from __future__ import annotations

from dataclasses import dataclass

from ...vocabulary import Move, Order
from ...vocabulary.orders import out_of_date


@dataclass
class OperatorStop:
    reason: str = ""  # empty while it does not hold
    number: int = 1  # it rises with each stop, and with each emergency stop
    _last: Order | None = None

    def refusal(self, now: float, order: Order) -> str:
        """Why the order is out of date; empty if it is not. A stop never is."""
        if order.move is Move.STOP:
            return ""
        return out_of_date(now, order.stamp, order.last_stop, self.number)

    def take(self, order: Order) -> None:
        """For an order that is obeyed."""
        if order.move is Move.STOP:
            # A sender that keeps count must find its own stop counted once, however often it came.
            self.number += not (order.last_stop and order == self._last)
            self.reason, self._last = "told to stop, and not yet to resume", order
        elif order.ends_a_stop:
            self.reason = ""

    def restore(self, when: str) -> None:
        self.reason = self.reason or f"told to stop {when or 'earlier'}, before the restart"
