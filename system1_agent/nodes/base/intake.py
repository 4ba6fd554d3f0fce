"""Stands between a node's subscriptions and its work, so that no load builds a queue.

The events executor queues an event for every message, without bound. If each were worked on there,
an emergency stop or a timer would wait behind all that a flood has brought. So a message is only
put in its topic's inbox, which is bounded, and the inboxes are served in turns.
"""

from __future__ import annotations

import math
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

LONGEST_WAIT = 0.05  # s after which a droppable message gives way to a newer one
FREEZE, CATCHING_UP = 0.5, 0.25  # s without a turn, and s for the backlog to pass after that
BACKLOG = 1.0  # s after a freeze within which even a message that was sent again has come
REPORT_PERIOD = 2.0  # s
# A burst loses a message now and then on any machine.
NOTABLE_SHARE, NOTABLE_COUNT = 0.05, 5


class _Waiting(NamedTuple):
    since: float
    age: float
    message: Any


@dataclass(eq=False)
class Inbox:
    topic: str
    take: Callable[[list[Any]], object]
    messages: deque[_Waiting]
    is_perishable: bool = False
    is_taken_whole: bool = False  # all that waits in one call, where else it is one at a time


class Intake:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._turns: deque[Inbox] = deque()
        self._arrived = 0
        self._dropped: Counter[str] = Counter()
        self._counted_since, self._overload = clock(), ""
        self._served_at, self._thawed_at = math.inf, -math.inf
        self._froze_at = -math.inf
        self._came_at: float | None = None

    @property
    def waited(self) -> float:
        """For how long the message that is being served has been here; zero if none is."""
        return 0.0 if self._came_at is None else self._clock() - self._came_at

    @property
    def is_catching_up(self) -> bool:
        """Whether what arrives now may have waited through a freeze of this process."""
        now = self._clock()
        return now - self._thawed_at < CATCHING_UP or now - self._served_at > FREEZE

    @property
    def stalled(self) -> float:
        """The longest that what arrives now may have waited through a freeze; mostly zero."""
        now = self._clock()
        if now - self._thawed_at < BACKLOG:
            return now - self._froze_at
        return now - self._served_at if now - self._served_at > FREEZE else 0.0

    def put(self, inbox: Inbox, message: Any, age: float = 0.0) -> None:
        """`age` is for how long it has already waited in the middleware."""
        if not inbox.messages:
            self._turns.append(inbox)
        elif len(inbox.messages) == inbox.messages.maxlen:
            self._dropped[inbox.topic] += inbox.is_perishable or inbox.is_taken_whole
        inbox.messages.append(_Waiting(self._clock(), age, message))
        self._arrived += 1

    def serve(self) -> bool:
        """Gives one inbox its turn. False if all are empty."""
        now = self._clock()
        if now - self._served_at > FREEZE:
            if now - self._thawed_at >= BACKLOG:
                self._froze_at = self._served_at
            self._thawed_at = now
        self._served_at = now
        if not self._turns:
            return False
        self._serve(self._turns.popleft(), now)
        return True

    def empty(self, inbox: Inbox) -> None:
        """Serves all that waits in this inbox, out of turn."""
        while inbox.messages:
            self._turns.remove(inbox)
            self._serve(inbox, self._clock())

    def _serve(self, inbox: Inbox, now: float) -> None:
        waiting = inbox.messages
        while inbox.is_perishable and len(waiting) > 1:
            if now - waiting[0].since <= LONGEST_WAIT:
                break
            waiting.popleft()
            self._dropped[inbox.topic] += 1
        self._came_at = waiting[0].since - waiting[0].age
        taken = [
            waiting.popleft().message for _ in range(len(waiting) if inbox.is_taken_whole else 1)
        ]
        if waiting:
            self._turns.append(inbox)
        inbox.take(taken)
        self._came_at = None

    def overload(self) -> str:
        """What was dropped in the last whole period; empty if it keeps up."""
        now, dropped = self._clock(), self._dropped.total()
        if (seconds := now - self._counted_since) >= REPORT_PERIOD:
            self._overload = ""
            if dropped >= max(NOTABLE_COUNT, NOTABLE_SHARE * self._arrived):
                self._overload = (
                    f"past capacity: it dropped the oldest {dropped} of {self._arrived} messages "
                    f"in {seconds:.0f} s, most on {self._dropped.most_common(1)[0][0]}"
                )
            self._counted_since, self._arrived = now, 0
            self._dropped.clear()
        return self._overload
