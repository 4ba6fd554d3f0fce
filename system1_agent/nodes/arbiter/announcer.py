"""Tells the graph and the log what the arbiter does, and notices if another does so too."""

from __future__ import annotations

import math
import time
from collections import deque
from dataclasses import replace
from operator import attrgetter
from typing import Any

from system1_agent import msg

from ...deliberation.text import shorten
from ...vocabulary import Decision, Event
from ..base.agent_node import AgentNode, best_effort
from ..base.messages import to_stamp
from ..base.records import to_message

LOG_PERIOD = 0.5  # s between lines, so that a decision that flickers cannot flood the log
LONGEST_LINE = 600
HEARD_WITHIN = 1.0  # s; an arbiter that was killed stays in the graph for longer, but says nothing
RIVAL = "a second arbiter runs in this namespace; end one, or give each robot its own namespace"
_gist = attrgetter(
    "action", "rule", "sensor", "manoeuvre", "agent", "mode", "state", "overridden", "latches"
)


class Announcer:
    def __init__(self, node: AgentNode, first: Decision) -> None:
        self._node = node
        self._decisions = node.create_publisher(msg.Decision, "system1/decision", 10)
        self._events = node.create_publisher(msg.Event, "system1/events", 50)
        self._told = self._logged = replace(first, time=-math.inf)
        self._own_stamps: deque[Any] = deque(maxlen=500)
        self._rival_at = -math.inf
        self._listening: Any = None

    def is_news(self, decision: Decision) -> bool:
        return _gist(decision) != _gist(self._told)

    def tell(self, decision: Decision, **last_stop: float) -> None:
        message = to_message(msg.Decision, decision, stamp=decision.time, **last_stop)
        self._own_stamps.append(message.stamp)
        self._decisions.publish(message)
        self._told = decision

    def log(self, decision: Decision, events: tuple[Event, ...]) -> None:
        may_log = not 0 <= decision.time - self._logged.time < LOG_PERIOD
        if may_log and decision.rule != "ramp" and _gist(decision) != _gist(self._logged):
            self._node.get_logger().info(shorten(str(decision), LONGEST_LINE))
            self._logged = decision
        for event in events:
            self._events.publish(to_message(msg.Event, event, stamp=event.time))
            line = f"{event.name}: {event.detail}".removesuffix(": ")
            self._node.get_logger().info(shorten(line, LONGEST_LINE))

    def announce(self, name: str, detail: str) -> None:
        """An event of the node's own, which no step has made."""
        stamp = to_stamp(self._node.now())
        self._events.publish(msg.Event(stamp=stamp, name=name, detail=detail[:LONGEST_LINE]))

    def rival(self) -> str:
        """A second arbiter on another machine, where the lock of this one cannot reach.

        It listens only while there may be one, since it would hear itself too.
        """
        topic = self._decisions.topic_name
        is_shared = self._node.count_publishers(topic) > 1
        if is_shared and self._listening is None:
            self._listening = self._node.listen(msg.Decision, topic, self._hear, best_effort(5))
        elif self._listening and not is_shared:
            self._node.destroy_subscription(self._listening)
            self._listening = None
        return RIVAL if time.monotonic() - self._rival_at < HEARD_WITHIN else ""

    def _hear(self, decision: msg.Decision) -> None:
        if decision.stamp not in reversed(self._own_stamps):
            self._rival_at = time.monotonic()
