"""What an arbiter keeps for the one that follows it: latches on disk, the rest with the launch."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...arbitration.arbiter import Arbiter
from ...arbitration.safety.interlocks import EMERGENCY_STOP, TOLD_TO_STOP
from ...recording.latch_file import LatchFile
from ...recording.trace.records import from_record, to_record
from ...vocabulary import Handover, Input, Restore, Startup
from ..startup.launch_folder import LOST, UNWATCHED, LaunchFolder

# Stops that came while no arbiter listened. The watchdog notes each under its name.
MISSED = (EMERGENCY_STOP, TOLD_TO_STOP)
UNHEARD = "the arbiter and the watchdog were both down, so an emergency stop may have been missed"


class Restarts:
    def __init__(self, storage: Path, launch: LaunchFolder) -> None:
        self.latch_file = LatchFile(storage)
        self.fault = ""  # once the launch's folder has gone
        self._launch = launch
        # The launch's copy is the newer one if the disk was full.
        if record := launch.read("latches"):
            self._kept: Restore = from_record(Restore, record)
        else:
            self.latch_file.try_out()
            fault = self.latch_file.fault
            fault = fault and f"{fault}, so an earlier stop may be lost; correct storage.directory"
            self._kept = replace(self.latch_file.load(), fault=fault)
        self._handover: Handover | None = None
        self._waiting_for: str | None = None
        self._listener: int = launch.read("button_heard_by", 0)  # that watchdog's process id
        launch.write(UNWATCHED, True)

    def at_start(self) -> Iterator[Input]:
        yield self._kept
        if (record := self._launch.read("handover")) is not None:
            yield from_record(Handover, record)

    def news(self) -> Iterator[Input]:
        """What other processes have to tell, before each step."""
        if not self.fault and self._launch.is_lost:
            self.fault = LOST
            yield Restore((), fault=LOST)
        if missed := tuple(filter(self._launch.has, MISSED)):
            self._keep(with_stops(self._kept, missed))
            for name in missed:
                self._launch.remove(name)
            yield Restore(missed, stopped=self._kept.stopped)
        if self._waiting_for != "":
            absent = self._launch.not_ready()
            if self._launch.has(UNWATCHED) and "watchdog" not in absent:
                absent.append("watchdog")
            waiting_for = ", ".join(absent)
            if not absent and self._listener not in (0, self._launch.ready_pid("watchdog")):
                yield Restore((), fault=UNHEARD)
            if waiting_for != self._waiting_for:
                self._waiting_for = waiting_for
                yield Startup(waiting_for, lacks_watchdog="watchdog" in absent)

    def keep_button(self, is_volatile: bool) -> None:
        """Whether there is a stop button that would not repeat a press to a new arbiter."""
        listener = self._launch.ready_pid("watchdog") if is_volatile else 0
        if self._waiting_for == "" and listener != self._listener:
            self._listener = listener
            self._launch.write("button_heard_by", listener)

    def keep_latches(self, arbiter: Arbiter) -> None:
        lasting, number = arbiter.interlocks.lasting, arbiter.interlocks.stop.number
        if (lasting, number) != (self._kept.latches, max(self._kept.last_stop, 1)):
            stopped = self._kept.stopped if TOLD_TO_STOP in lasting else ""
            self._keep(with_stops(Restore((), number, stopped), lasting))

    def keep_handover(self, arbiter: Arbiter) -> None:
        if (handover := arbiter.handover()) != self._handover:
            self._handover = handover
            self._launch.write("handover", to_record(handover))

    def _keep(self, kept: Restore) -> None:
        self._kept = kept
        self._launch.write("latches", to_record(kept))
        self.latch_file.save(kept)


def with_stops(kept: Restore, names: tuple[str, ...]) -> Restore:
    """What is to be kept once these hold too."""
    latches = tuple(dict.fromkeys((*kept.latches, *names)))
    now = time.strftime("on %Y-%m-%d at %H:%M:%S") if TOLD_TO_STOP in latches else ""
    return Restore(latches, kept.last_stop, kept.stopped or now)
