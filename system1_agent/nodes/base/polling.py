"""Subscriptions for which a process does not wake, since waking costs more than most messages do.

Their messages stay with the middleware until they are asked for.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from typing import Any
from weakref import WeakKeyDictionary

from .intake import Inbox, Intake

BATCH_PERIOD = 0.02  # s

_emptied_at: WeakKeyDictionary[Any, float] = WeakKeyDictionary()


class Polled(Enum):
    NEVER = auto()
    AT_REST = auto()  # while no motion is wanted, just before each decision
    ALWAYS = auto()  # in batches, and at rest like those above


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
        self.period = BATCH_PERIOD  # the longest for which a batch waits
        self._intake, self._on_change = intake, on_change
        self._batched: dict[Any, Inbox] = {}
        self._at_rest: dict[Any, Inbox] = {}
        self._on_standby: set[Any] = set()
        self._is_resting = False

    @property
    def longest_wait(self) -> float:
        return self.period if self._batched and not self._is_resting else math.inf

    def add(self, subscription: Any, inbox: Inbox, polled: Polled) -> None:
        if polled is not Polled.NEVER:
            self._at_rest[subscription] = inbox
        if polled is Polled.ALWAYS:
            self._batched[subscription] = inbox
            self._on_change()

    def wakes_for(self, subscription: Any) -> bool:
        polled = self._at_rest if self._is_resting else self._batched
        return subscription not in polled and subscription not in self._on_standby

    def set_resting(self, is_resting: bool) -> None:
        """While it rests, call `catch_up` instead of `fetch`."""
        self._is_resting = is_resting
        self._on_change()

    def set_standby(self, subscription: Any, is_on_standby: bool) -> None:
        """Nothing is taken from a subscription on standby."""
        if is_on_standby != (subscription in self._on_standby):
            self._on_standby ^= {subscription}
            self._on_change()

    def fetch(self) -> None:
        """Puts the batches into their inboxes."""
        for subscription, inbox in self._batched.items():
            for message, age in take_waiting(subscription):
                self._intake.put(inbox, message, age)

    def catch_up(self) -> None:
        """Works on all that has waited at rest, before it returns."""
        for subscription, inbox in self._at_rest.items():
            self._intake.empty(inbox)
            for message, age in take_waiting(subscription):
                self._intake.put(inbox, message, age)
                self._intake.empty(inbox)
