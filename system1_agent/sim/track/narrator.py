"""Tells what a guard decides, in a plain line for each change."""

from collections.abc import Callable, Iterable

from ...vocabulary import Decision, Input, Reading, Step
from .episode import Guard

# A decision is told once it has lasted this long, so that a sonar's stray echo makes no line.
LASTS = 0.2


class Narrator:
    """A guard that wraps another."""

    def __init__(self, guard: Guard, say: Callable[[str], None]) -> None:
        self._guard = guard
        self._say = say
        self._told: tuple[str, ...] = ()
        self._current: tuple[str, ...] = ()
        self._since = 0.0
        self.lines: list[tuple[float, str]] = []

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        step = self._guard.step(time, inputs)
        gist = _gist(step.decision)
        if gist != self._current:
            self._current, self._since = gist, time
        # What led to an event is told before it, however briefly it has lasted.
        is_due = time - self._since >= LASTS or any(each.name == "case" for each in step.events)
        if is_due and gist != self._told and step.decision.reason and step.decision.rule != "ramp":
            self._told = gist
            self._tell(time, _line(step.decision))
        for event in step.events:
            self._tell(time, f"{event.name}: {event.detail}".removesuffix(": "))
        return step

    def _tell(self, time: float, line: str) -> None:
        self.lines.append((time, line))
        self._say(f"{time:5.1f} s  {line}")


def _gist(decision: Decision) -> tuple[str, ...]:
    return decision.action, decision.rule, decision.manoeuvre


def _line(decision: Decision) -> str:
    skill = decision.manoeuvre.replace("_", " ")
    return f"{decision} ({skill})" if skill not in ("", "wander") else str(decision)
