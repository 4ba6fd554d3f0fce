"""The recent stops, which are gathered whether or not anybody looks."""

from __future__ import annotations

import asyncio
import math
import time
from collections import deque

from ..vocabulary import Action, Decision, Velocity
from ..vocabulary.remedies import is_start_up, remedy
from .robot_view import Json, RobotView

PERIOD = 0.5
KEPT, MOST_AT_ONCE = 50, 4  # all their pictures at once would choke a slow link
STUTTER = 0.2  # s; a stop that lets go for less is still the same stop
_ASKED_FOR = ("told_to_stop", "awaits_zero")  # which count only if they end a drive


class RecentStops:
    def __init__(self, view: RobotView) -> None:
        self._view = view
        self._stops: deque[Json] = deque(maxlen=KEPT)
        self._causes: set[tuple[str, str]] = set()  # the rules and directions of this standstill
        self._stopped_at, self._moving = -math.inf, Velocity()

    async def watch(self) -> None:
        began, adding = time.monotonic(), set()
        while True:
            await asyncio.sleep(PERIOD)
            for decision in self._view.new_decisions():
                way = self._new_stop(decision)
                if way and not is_start_up(decision, time.monotonic() - began):
                    adding.add(task := asyncio.create_task(self._add(decision, way)))
                    task.add_done_callback(adding.discard)

    def after(self, number: int) -> list[Json]:
        """The next few that a page lacks."""
        lacking = [stop for stop in self._stops if stop["number"] > number][:MOST_AT_ONCE]
        return [{**stop, "age": time.monotonic() - stop["time"]} for stop in lacking]

    def _new_stop(self, decision: Decision) -> str:
        """Its direction; empty if this decision begins none."""
        before, self._moving = self._moving, decision.sent
        if decision.action is not Action.STOP:
            if not 0 <= decision.time - self._stopped_at < STUTTER:
                self._causes.clear()
            return ""
        self._stopped_at = decision.time
        if decision.rule in _ASKED_FOR:
            return "" if before.is_zero else _direction(before)
        way = _direction(before if decision.wanted.is_zero else decision.wanted)
        is_known = any(
            rule == decision.rule and way in (known, _direction(Velocity()))
            for rule, known in self._causes
        )
        self._causes.add((decision.rule, way))
        return "" if is_known else way

    async def _add(self, decision: Decision, way: str) -> None:
        stop = {
            "time": time.monotonic(),
            "direction": way,
            "reason": decision.reason,
            "is_pretend": not decision.sent.is_zero,
            "remedy": remedy(decision.rule, decision.hold),
            "pose": self._view.pose(),
            "picture": await self._view.picture(),
            "place": await self._view.landmark(),
        }
        self._stops.append({**stop, "number": self._stops[-1]["number"] + 1 if self._stops else 1})


def _direction(velocity: Velocity) -> str:
    if abs(velocity.y) > abs(velocity.x):
        return "moving left" if velocity.y > 0 else "moving right"
    if velocity.x:
        return "driving forward" if velocity.x > 0 else "backing up"
    if velocity.turn:
        return "turning left" if velocity.turn > 0 else "turning right"
    return "standing"
