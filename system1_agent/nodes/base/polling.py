"""Subscriptions for which a process does not wake, since waking costs more than most messages do.

Their messages stay with the middleware until they are asked for.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from .intake import Inbox, Intake

_emptied_at: WeakKeyDictionary[Any, float] = WeakKeyDictionary()


def take_waiting(subscription: Any) -> Iterator[tuple[Any, float]]:
    """Each message, oldest first, with the seconds for which it has waited."""
    handle, asked = subscription.handle, time.time()
    for _ in range(subscription.qos_profile.depth):
        with handle:
            taken = handle.take_message(subscription.msg_type, subscription.raw)
        if not taken:
            break
        yield taken[0], waited(taken[1], asked, _emptied_at.get(subscription, -math.inf))
    _emptied_at[subscription] = time.monotonic()


def waited(info: Mapping[str, int], asked: float, emptied_at: float) -> float:
    """Humble does not tell when a message came, and Cyclone DDS tells when it was taken. Then its
    sender's stamp must do, though that clock may be behind."""
    came = info["received_timestamp"] / 1e9
    age = time.time() - (came if 0 < came < asked else info["source_timestamp"] / 1e9)
    return max(min(age, time.monotonic() - emptied_at), 0.0)


class Polling:
    """Of one node. `on_change` must have its executor ask again what to wake for."""

    def __init__(self, intake: Intake, on_change: Callable[[], object]) -> None:
        self._intake, self._on_change = intake, on_change
        self._may_wait: dict[Any, Inbox] = {}
        self._on_standby: set[Any] = set()
        self._is_on = False

    def add(self, subscription: Any, inbox: Inbox) -> None:
        self._may_wait[subscription] = inbox

    def wakes_for(self, subscription: Any) -> bool:
        is_polled = self._is_on and subscription in self._may_wait
        return not (is_polled or subscription in self._on_standby)

    def turn(self, *, on: bool) -> None:
        """While it is on, the subscriptions that were added wait for `catch_up`."""
        self._is_on = on
        self._on_change()

    def set_standby(self, subscription: Any, is_on_standby: bool) -> None:
        """Nothing is taken from a subscription on standby."""
        if is_on_standby != (subscription in self._on_standby):
            self._on_standby ^= {subscription}
            self._on_change()

    def catch_up(self) -> None:
        """Works on all that has waited, before it returns."""
        for subscription, inbox in self._may_wait.items():
            self._intake.empty(inbox)
            for message, age in take_waiting(subscription):
                self._intake.put(inbox, message, age)
                self._intake.empty(inbox)
