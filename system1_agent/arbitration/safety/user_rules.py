"""Runs the rules and states that a user wrote in the robot file."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...settings import Settings
from ...settings.rules import START_STATE, Consequence, UserRule
from ...vocabulary import Judgment

# A label that flickers is still one sighting until it has been away for this long.
SIGHTING_GAP = 0.5


@dataclass
class _Sighting:
    until: dict[str, float] = field(default_factory=dict)  # by sensor
    fired: bool = False
    answered: bool = False
    held_until: float = -math.inf

    @property
    def last(self) -> float:
        return max(self.until.values(), default=-math.inf)


class UserRules:
    state: str = START_STATE
    _entered: float
    _now: float
    _sightings: dict[str, _Sighting]

    def __init__(self, settings: Settings, now: float) -> None:
        self._rules, self._states = settings.rules, settings.states
        self.rewind(now)

    def rewind(self, now: float) -> None:
        self._entered = self._now = now
        self._sightings = {name: _Sighting() for name in self._rules}

    def see(self, now: float, judgment: Judgment) -> None:
        for name, rule in self._rules.items():
            until = self._sightings[name].until
            if _matches(rule, judgment.sensor, judgment.label, judgment.confidence):
                until[judgment.sensor] = judgment.captured + judgment.valid_for
            elif judgment.sensor in until:
                until[judgment.sensor] = min(until[judgment.sensor], now - 1e-6)

    def hear(self, now: float, label: str, sensor: str = "") -> None:
        """An event, or a verdict that names a label, is a sure sighting of one moment."""
        for name, rule in self._rules.items():
            if rule.label and _matches(rule, sensor or rule.sensor, label, 1.0):
                self._sightings[name].until[""] = now + SIGHTING_GAP / 2

    def advance(self, now: float) -> list[tuple[str, UserRule]]:
        """The rules that fire now. The state changes once a step at most, so no loop can spin."""
        self._now = now
        fired, next_state = [], ""
        for name, rule in self._rules.items():
            sighting = self._sightings[name]
            if not rule.label and rule.below is None:
                sighting.until = {"": now} if self.state == rule.state else {}
            if now - sighting.last > SIGHTING_GAP:
                sighting.fired = sighting.answered = False
            if sighting.last < now or rule.state not in ("", self.state):
                continue
            sighting.held_until = now + rule.duration
            if not sighting.fired and not (next_state and rule.next_state):
                sighting.fired = True
                fired.append((name, rule))
                next_state = next_state or rule.next_state
        if not next_state and self.overstayed:
            next_state = self._states[self.state].next_state
        if next_state:
            self.state, self._entered = next_state, now
        return fired

    @property
    def overstayed(self) -> bool:
        state = self._states.get(self.state)
        return bool(state and 0 < state.time_limit <= self._now - self._entered)

    def holding(self, consequence: Consequence) -> Iterator[tuple[str, UserRule]]:
        """The rules with this consequence whose sighting, or duration, has not ended."""
        for name, rule in self._rules.items():
            if rule.consequence is consequence and self._now <= self._sightings[name].held_until:
                yield name, rule

    def asking(self) -> Iterator[tuple[str, UserRule]]:
        """The rules whose case is still to be answered."""
        for name, rule in self._rules.items():
            sighting = self._sightings[name]
            if rule.consequence is Consequence.CASE and sighting.fired and not sighting.answered:
                yield name, rule

    def answer(self, now: float, name: str, label: str) -> None:
        self._sightings[name].answered = True
        self.hear(now, label, self._rules[name].sensor)


def _matches(rule: UserRule, sensor: str, label: str, confidence: float) -> bool:
    return (
        rule.sensor in ("", sensor)
        and rule.label in ("", label)
        and rule.confidence <= confidence < (rule.below or math.inf)
    )
