"""The judgments still valid, with the hazards remembered."""

from __future__ import annotations

from ..settings import Settings
from ..vocabulary import Judgment, Motion, Sense, Status
from .chart import Chart
from .envelope import Envelope
from .odometer import Odometer
from .witness import Witness

LOOK_AHEAD = 1.2  # m beyond the stopping distance, for steering and for Nav2's costmap


class Evidence:
    def __init__(self, settings: Settings, now: float) -> None:
        self.odometer = Odometer(now)
        self.chart = Chart()
        self.witnesses = {name: Witness(name, s, now) for name, s in settings.sensors.items()}
        self.faults: dict[str, str] = {}
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.envelope = Envelope(settings.robot)
        top_speed = settings.robot.max_speed * (1 + settings.robot.speed_error)
        self._reach = (
            self.envelope.stopping_distance(top_speed) + settings.robot.margin + LOOK_AHEAD
        )
        for name, witness in self.witnesses.items():
            witness.settings = settings.sensors[name]

    def rewind(self, now: float) -> None:
        """The clock has gone back, and the robot is where it was."""
        self.odometer.rewind(now)
        for name, old in self.witnesses.items():
            self.chart.lose(name, self.odometer.place)
            self.witnesses[name] = Witness(name, old.settings, now)
        self.chart.waive(None)

    def take(self, judgment: Judgment) -> Judgment | None:
        """The judgment as it is used, or None for one that says nothing of the present."""
        witness = self.witnesses.get(judgment.sensor)
        taken = witness.take(judgment, self.odometer) if witness else None
        if witness is None or taken is None or witness.fault(self.odometer.now):
            return None
        if not witness.counts:
            self.chart.ignore(witness.name)
        elif taken.sense is Sense.MOTION:
            if taken.label == Motion.LIFTED:
                self.chart.forget()
                self.odometer.forget_trail()
        elif taken.status is Status.OK or taken.sectors:
            body, robot = self.envelope.footprint, self.settings.robot
            self.chart.travel_error = 0.0 if self.odometer.measured else robot.speed_error
            self.chart.take(taken, witness.place, self.settings, body, self._reach + body.reach)
        else:
            self.chart.lose(witness.name, witness.place)
        return taken

    def refresh(self) -> None:
        """Finds the sensors that have failed by now, and lets old hazards fade."""
        now, place = self.odometer.now, self.odometer.place
        self.faults = {}
        for name, witness in self.witnesses.items():
            if fault := witness.fault(now):
                self.faults[name] = fault
                if witness.failed_since is None:
                    witness.failed_since = now
                    self.chart.lose(name, place)
            else:
                witness.failed_since = None
        if stall := self.odometer.pop_stall():
            self.chart.memory.move(*stall)
        self.chart.memory.fade(place, self.settings.memory.distance)

    def valid(self, *senses: Sense) -> list[tuple[Witness, Judgment]]:
        """The judgments of these senses that have a say now."""
        return [
            (witness, witness.judgment)
            for witness in self.witnesses.values()
            if witness.sense in senses
            and witness.judgment
            and witness.failed_since is None
            and witness.counts
        ]

    def lines(self) -> tuple[str, ...]:
        """What each sensor says, for people and planners."""
        now = self.odometer.now
        return tuple(f"{w.title}: {w.account(now)}" for w in self.witnesses.values())
