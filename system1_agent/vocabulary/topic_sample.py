"""A few seconds of one topic, as `system1 init` and `system1 doctor` hear it."""

from __future__ import annotations

import statistics
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from .readings import seconds

MAX_MESSAGES, MAX_FRAMES, MAX_ARRIVALS = 2000, 12, 20_000  # kept of each topic


class Endpoint(NamedTuple):
    node: str  # with its namespace
    type: str
    reliable: bool = True
    kept: bool = False  # transient local


@dataclass
class TopicSample:
    name: str
    type: str  # of its publishers, or else of its subscribers
    publishers: list[Endpoint] = field(default_factory=list)
    subscribers: list[Endpoint] = field(default_factory=list)
    messages: list[tuple[float, Any]] = field(default_factory=list)  # the first few
    arrivals: list[float] = field(default_factory=list)
    stamps: list[float] = field(default_factory=list)
    is_shared: bool = False
    is_known: bool = True  # false if its type is not installed here

    def take(self, time: float, message: Any) -> None:
        if len(self.messages) < (
            MAX_FRAMES if self.type.endswith(("Image", "Cloud2")) else MAX_MESSAGES
        ):
            self.messages.append((time, message))
        if len(self.arrivals) < MAX_ARRIVALS:
            self.arrivals.append(time)
            if hasattr(message, "header"):
                self.stamps.append(seconds(message.header.stamp))

    @property
    def first(self) -> Any:
        return self.messages[0][1]

    @property
    def frame(self) -> str:
        return str(self.first.header.frame_id) if self.stamps else ""

    @property
    def frames(self) -> list[str]:
        return sorted({str(m.header.frame_id) for _, m in self.messages if self.stamps})

    def of_frame(self, frame: str) -> TopicSample:
        """As if only that one of the rangers that share it had been heard."""
        own = TopicSample(self.name, self.type, self.publishers, self.subscribers, is_shared=True)
        for time, message in self.messages if self.stamps else ():
            if message.header.frame_id.lstrip("/") == frame.lstrip("/"):
                own.take(time, message)
        return own

    @property
    def period(self) -> float | None:
        """None if too few messages came to tell."""
        gaps = [later - earlier for earlier, later in pairwise(self.arrivals)]
        return statistics.median(gaps) if gaps else None

    @property
    def age(self) -> float | None:
        """How old its stamps are on arrival; None if it has none, or they are zero."""
        ages = [at - stamp for at, stamp in zip(self.arrivals, self.stamps, strict=False) if stamp]
        return statistics.median(ages) if ages else None
