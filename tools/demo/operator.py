"""Nobody outside can reach the demo's private graph, so the demo answers for the operator."""

from __future__ import annotations

import subprocess
from collections.abc import Iterable
from dataclasses import replace
from time import sleep

from system1_agent.nodes.startup.children import start_child, stop_children
from system1_agent.sim.ros.nodes import SYSTEM1
from system1_agent.sim.track import Guard
from system1_agent.vocabulary import Event, Input, Reading, Step

COMMANDS = ("turn left", "wander")
WAITING_TICK = 0.15  # real seconds


class StandInOperator:
    """A guard that wraps the real nodes. Asked for help, it sends the robot another way."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._to_tell: list[str] = []
        self._again = 3  # times that an order which was refused is said again
        self._telling: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> StandInOperator:
        return self

    def __exit__(self, *_: object) -> None:
        stop_children([self._telling] if self._telling else [])

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        step = self._guard.step(time, inputs)
        if any(event.name == "operator_needed" for event in step.events):
            self._to_tell = list(COMMANDS)
        if self._telling and self._telling.poll() is None:
            if step.decision.sent.is_zero:  # so that a slow start of the command costs no way
                sleep(WAITING_TICK)
            return step
        if self._telling and self._telling.returncode and self._again and not self._to_tell:
            self._to_tell, self._again = [COMMANDS[-1]], self._again - 1
        if not self._to_tell:
            return step
        words = self._to_tell.pop(0)
        self._telling = start_child([*SYSTEM1, "tell", words], stdout=subprocess.DEVNULL)
        told = Event(time, "the demo, as the operator", f"system1 tell {words}")
        return replace(step, events=(*step.events, told))
