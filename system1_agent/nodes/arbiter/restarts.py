"""What an arbiter keeps for the one that follows it: latches on disk, the rest with the launch."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ...arbitration.arbiter import Arbiter
from ...arbitration.safety.interlocks import EMERGENCY_STOP
from ...recording.latch_file import LatchFile
from ...recording.trace.records import from_record, to_record
from ...vocabulary import Handover, Input, Restore, Startup
from ..startup.launch_folder import MISSED_ESTOP, UNWATCHED, LaunchFolder


class Restarts:
    def __init__(self, storage: Path, launch: LaunchFolder) -> None:
        self.latch_file = LatchFile(storage)
        self._launch = launch
        self._stored = self.latch_file.load()
        # The launch's copy is the newer one if the disk was full.
        self._lasting = tuple(launch.read("latches", self._stored))
        self._handover: Handover | None = None
        self._waiting_for: str | None = None
        launch.write(UNWATCHED, True)

    def at_start(self) -> Iterator[Input]:
        yield Restore(self._lasting)
        if (record := self._launch.read("handover")) is not None:
            yield from_record(Handover, record)

    def news(self) -> Iterator[Input]:
        """What other processes have to tell, before each step."""
        if self._launch.has(MISSED_ESTOP):
            self._launch.write("latches", [*self._lasting, EMERGENCY_STOP])
            self._launch.remove(MISSED_ESTOP)
            yield Restore((EMERGENCY_STOP,))
        if self._waiting_for != "":
            absent = self._launch.not_ready()
            if self._launch.has(UNWATCHED) and "watchdog" not in absent:
                absent.append("watchdog")
            waiting_for = ", ".join(absent)
            if waiting_for != self._waiting_for:
                self._waiting_for = waiting_for
                yield Startup(waiting_for)

    def keep_latches(self, arbiter: Arbiter) -> None:
        if (lasting := arbiter.interlocks.lasting) != self._lasting:
            self._lasting = lasting
            self._launch.write("latches", lasting)
        if (latches := tuple(arbiter.interlocks.latches)) != self._stored:
            self._stored = latches
            self.latch_file.save(latches)

    def keep_handover(self, arbiter: Arbiter) -> None:
        if (handover := arbiter.handover()) != self._handover:
            self._handover = handover
            self._launch.write("handover", to_record(handover))
