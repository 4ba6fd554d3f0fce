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
    _is_agents: bool = False  # nobody else has given it, so an outside agent may end it

    def refusal(self, now: float, order: Order) -> str:
        """Why the order may not be obeyed; empty if it may. A stop always may."""
        if order.move is Move.STOP:
            return ""
        if order.agent and self.reason and not self._is_agents:
            return "the operator has stopped the robot, and only the operator can resume"
        return out_of_date(now, order.stamp, order.last_stop, self.number)

    def take(self, order: Order) -> None:
        """For an order that is obeyed."""
        if order.move is Move.STOP:
            # A sender that keeps count must find its own stop counted once, however often it came.
            self.number += not (order.last_stop and order == self._last)
            self._is_agents = bool(order.agent) and (self._is_agents or not self.reason)
            by = " by an agent" * self._is_agents
            self.reason, self._last = f"told to stop{by}, and not yet to resume", order
        elif order.ends_a_stop:
            self.reason = ""

    def restore(self, when: str) -> None:
        self._is_agents = False
        self.reason = self.reason or f"told to stop {when or 'earlier'}, before the restart"
