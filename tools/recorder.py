"""Writes the same trace from an `Agent` as the nodes write on a robot."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from time import perf_counter

from system1_agent.agent import Agent
from system1_agent.recording.moments import needs_snapshot
from system1_agent.recording.trace.frames import FrameKeeper
from system1_agent.recording.trace.writer import TraceWriter
from system1_agent.vocabulary import ImageReading, Input, Reading, Step


class Recorder:
    """Stands in for an agent that has made no step yet. The time taken includes its judges'."""

    def __init__(self, agent: Agent, traces: Path) -> None:
        self.agent, settings = agent, agent.arbiter.settings
        self._trace = TraceWriter(traces, agent.arbiter)
        self.folder = self._trace.folder
        is_wanted = FrameKeeper.is_wanted(settings)
        self._frames = FrameKeeper(traces, settings, self.folder) if is_wanted else None

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def step(self, time: float, inputs: Iterable[Reading | Input] = ()) -> Step:
        given, before, began = tuple(inputs), self.agent.arbiter.decision, perf_counter()
        step = self.agent.step(time, given)
        self._trace.write(time, self.agent.given, step, perf_counter() - began)
        if self._frames:
            for item in given:
                if isinstance(item, ImageReading) and not item.is_depth:
                    self._frames.see(time, item, self.agent.judges[item.sensor].mount)
            if not step.decision.sent.is_zero:
                self._frames.moves(time)
            if needs_snapshot(step, before):
                self._frames.mark(time)
        return step

    def close(self) -> None:
        self._trace.close()
        if self._frames:
            self._frames.close()
