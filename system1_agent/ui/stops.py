"""The recent stops, which are gathered whether or not anybody looks."""

from __future__ import annotations

import asyncio
import math
import re
import time
from collections import deque
from dataclasses import dataclass

from ..nodes.clients.remote import Remote
from ..vocabulary import Action, Decision
from ..vocabulary.remedies import is_start_up, remedy
from .robot_view import Json, RobotView

PERIOD = 0.5
KEPT = 24
ONE_STOP = 3.0  # s within which a stop by the same rule is the same stop
SAME_SPOT = 1.0  # m
_ASKED_FOR = ("told_to_stop", "awaits_zero")


@dataclass
class _Stop:
    decision: Decision
    time: float  # by this machine's clock
    place: str
    position: complex | None
    picture: Json | None


class RecentStops:
    def __init__(self, view: RobotView, remote: Remote) -> None:
        self.count = 0
        self._view, self._remote = view, remote
        self._stops: deque[_Stop] = deque(maxlen=KEPT)
        self._last: dict[str, float] = {}  # when each rule last stopped the robot
        self._spots = 0

    async def watch(self) -> None:
        began = time.monotonic()
        while True:
            await asyncio.sleep(PERIOD)
            stops = [d for d in self._view.new_decisions() if d.action is Action.STOP]
            for decision in stops:
                is_new = (
                    not 0 <= decision.time - self._last.get(decision.rule, -math.inf) < ONE_STOP
                )
                self._last[decision.rule] = decision.time
                if (
                    is_new
                    and decision.rule not in _ASKED_FOR
                    and not is_start_up(decision, time.monotonic() - began)
                ):
                    await self._add(decision)

    def listed(self) -> list[Json]:
        """The newest first."""
        return [
            {
                "place": stop.place,
                "age": time.monotonic() - stop.time,
                "reason": stop.decision.reason,
                "is_pretend": not stop.decision.sent.is_zero,
                "remedy": remedy(stop.decision.rule, stop.decision.hold),
                "picture": stop.picture,
            }
            for stop in reversed(self._stops)
        ]

    async def _add(self, decision: Decision) -> None:
        position, picture = self._view.position(), await self._view.picture()
        named = re.match(r"I am in the ([^,.]+)", (await self._remote.tell("where are you")).reply)
        place = named[1].capitalize() if named else self._spot(position)
        self._stops.append(_Stop(decision, time.monotonic(), place, position, picture))
        self.count += 1

    def _spot(self, position: complex | None) -> str:
        if position is None:
            return "Place unknown"
        for stop in self._stops:
            if stop.position is not None and abs(stop.position - position) < SAME_SPOT:
                return stop.place
        self._spots += 1
        return f"Spot {self._spots}"
