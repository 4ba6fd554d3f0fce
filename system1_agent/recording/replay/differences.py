"""Where a replay decides otherwise than the recording."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from ...vocabulary import Decision, Step, Velocity
from ..trace.records import to_record
from ..trace.writer import MADE

MAX_LISTED = 200
ONE_STRETCH = 0.5  # s of agreement that do not end a difference
NOTICEABLE = 0.005  # m/s
RIM = 0.1  # m from the centre, where a turn is measured as a speed
ROUNDING = 1e-9


@dataclass
class Difference:
    """A stretch of time, with the two decisions where they are furthest apart."""

    start: float
    end: float
    recorded: Decision
    replayed: Decision
    steps: int = 1


class Differences:
    """If `exactly`, all of a step counts. Otherwise only what the robot would have done does."""

    def __init__(self, *, exactly: bool) -> None:
        self.exactly = exactly
        self.compared = self.unchecked = self.differing = self.stretches = 0
        self.rounded = 0  # steps that differ in the last digits alone, as between processors
        self.listed: list[Difference] = []
        self._last: Difference | None = None

    def take(
        self, at: float, recorded: Step, replayed: Step | None, *, after_damage: bool = False
    ) -> None:
        if replayed is None or (self.exactly and after_damage and self._differ(recorded, replayed)):
            self.unchecked += 1
            return
        self.compared += 1
        if not self._differ(recorded, replayed):
            return
        self.differing += 1
        last, pair = self._last, (recorded.decision, replayed.decision)
        if last and at - last.end <= ONE_STRETCH:
            last.end, last.steps = at, last.steps + 1
            if _apart(*pair) > _apart(last.recorded, last.replayed):
                last.recorded, last.replayed = pair
            return
        self._last, self.stretches = Difference(at, at, *pair), self.stretches + 1
        if len(self.listed) < MAX_LISTED:
            self.listed.append(self._last)

    def _differ(self, recorded: Step, replayed: Step) -> bool:
        if not self.exactly:
            one, other = recorded.decision, replayed.decision
            return _apart(one, other) > NOTICEABLE or len(recorded.cases) != len(replayed.cases)
        if recorded == replayed:
            return False
        records = _record(recorded), _record(replayed)
        if records[0] == records[1]:
            return False
        is_rounding = _are_close(*records)
        self.rounded += is_rounding
        return not is_rounding


def _apart(one: Decision, other: Decision) -> float:
    return max(_distance(one.allowed, other.allowed), _distance(one.sent, other.sent))


def _distance(one: Velocity, other: Velocity) -> float:
    return math.hypot(one.x - other.x, one.y - other.y) + RIM * abs(one.turn - other.turn)


def _record(step: Step) -> dict[str, Any]:
    """Without the decision's time, which a trace does not keep apart from its step's."""
    made = {name: to_record(getattr(step, name)) for name in MADE}
    return {**to_record(step.decision), **made, "time": 0}


def _are_close(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return all(_are_close(one.get(k, 0), other.get(k, 0)) for k in one.keys() | other.keys())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_are_close, one, other))
    if isinstance(one, float | int) and isinstance(other, float | int):
        return math.isclose(one, other, rel_tol=0, abs_tol=ROUNDING)
    return bool(one == other)
