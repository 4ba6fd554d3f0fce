"""A drive's stops and cases, each with what came of it."""

from __future__ import annotations

import math
from collections import Counter, deque
from dataclasses import dataclass, field
from datetime import datetime

from ...vocabulary import Action, Case, Decider, Decision, Outcome, Pose, Skill, Verdict
from ...vocabulary.remedies import is_start_up
from ..moments import Moment, Snapshot

FAILED_SENSOR = "failed_sensor"
MAX_KEPT = 200  # the latest; all are counted
MAX_CASES = 10  # of one incident
ONE_STOP = 1.0  # s within which a stop by the same rule is the same stop
ONE_SCENE = 2.0  # s within which the next case of a situation needs no frames of its own
REFLEX, FAULT, UNANSWERED = "reflex", "fault", "unanswered"


@dataclass
class CaseRecord:
    """One case, from its opening to its outcome."""

    at: float
    case: Case
    verdict: Verdict | None = None
    waited: float = 0.0  # s for the verdict
    is_withdrawn: bool = False
    outcomes: list[Outcome] = field(default_factory=list)


@dataclass
class Incident:
    """A stop with the cases that were opened during it, or a case that was opened on the move."""

    number: int
    at: float  # s into the drive
    until: float
    time: float  # by the robot's clock
    utc: datetime | None
    decision: Decision
    pose: Pose
    snapshot: Snapshot | None
    records: list[CaseRecord] = field(default_factory=list)
    is_intermittent: bool = False  # the rule let go in between

    @property
    def is_stop(self) -> bool:
        return self.decision.action is Action.STOP

    @property
    def cause(self) -> tuple[str, str, str]:
        """The rule, the sensor and the reason. A case on the move may be about another sensor
        than the one that slowed the robot most."""
        if self.is_stop or not self.records:
            return self.decision.rule, self.decision.sensor, self.decision.reason
        case = self.records[0].case
        return case.rule, case.sensor, case.summary


class Incidents:
    def __init__(self) -> None:
        self.kept: deque[Incident] = deque(maxlen=MAX_KEPT)
        self.count = self.stops = self.cases = 0
        self.settled: Counter[str] = Counter()  # stops without a case, and cases, by who did
        self.causes: Counter[tuple[str, str]] = Counter()  # stops, by rule and sensor
        self._stops: dict[str, Incident] = {}  # the latest, by rule
        self._standing: Incident | None = None
        self._records: dict[str, CaseRecord] = {}

    def take(self, at: float, utc: datetime | None, moment: Moment) -> list[CaseRecord]:
        """Returns the cases that got their verdict."""
        step, stop = moment.step, None
        if moment.gap:
            self._standing, self._stops = None, {}
        kind = FAULT if step.decision.rule == FAILED_SENSOR else REFLEX
        if step.decision.action is Action.STOP and not is_start_up(step.decision, at):
            stop = self._stops.get(step.decision.rule)
            if stop is None or at - stop.until > ONE_STOP:
                stop = self._begin(at, utc, moment)
                self.stops += 1
                self.settled[kind] += 1
                self.causes[step.decision.rule, step.decision.sensor] += 1
                self._stops = {r: s for r, s in self._stops.items() if at - s.until <= ONE_STOP}
                self._stops[step.decision.rule] = stop
            elif stop is not self._standing:
                stop.is_intermittent = True
            stop.until = at
        if self._standing:
            self._standing.until = at
        answered = [each for verdict in step.verdicts if (each := self._answer(at, verdict))]
        for case_id in step.withdrawn:
            if record := self._records.get(case_id):
                record.is_withdrawn = True
        for outcome in step.outcomes:
            if record := self._records.get(outcome.case_id):
                record.outcomes = [*record.outcomes[-3:], outcome]
        for case in step.cases:
            if stop and not stop.records:
                self.settled[kind] -= 1
            if stop and len(stop.records) >= MAX_CASES:
                stop = self._stops[step.decision.rule] = self._begin(at, utc, moment)
            incident = stop or self._continued_by(case, at) or self._begin(at, utc, moment)
            self._open(incident, CaseRecord(at, case))
        self._standing = stop
        return answered

    @property
    def system1_share(self) -> float:
        """Settled by the rules alone or by a habit. NaN if nothing happened. A stop for a failed
        sensor settles nothing, so it does not count."""
        total = sum(self.settled.values()) - self.settled[FAULT]
        return (self.settled[REFLEX] + self.settled[Decider.HABIT]) / total if total else math.nan

    def _continued_by(self, case: Case, at: float) -> Incident | None:
        last = self.kept[-1] if self.kept else None
        if last and case.tried and 0 < len(last.records) < MAX_CASES:
            return last if at - last.records[-1].at <= ONE_SCENE else None
        return None

    def _begin(self, at: float, utc: datetime | None, moment: Moment) -> Incident:
        self.count += 1
        decision = moment.step.decision
        self.kept.append(
            Incident(self.count, at, at, moment.time, utc, decision, moment.pose, moment.snapshot)
        )
        return self.kept[-1]

    def _open(self, incident: Incident, record: CaseRecord) -> None:
        incident.records.append(record)
        self.cases += 1
        self.settled[UNANSWERED] += 1
        self._records[record.case.id] = record
        if len(self._records) > MAX_KEPT:
            del self._records[next(iter(self._records))]

    def _answer(self, at: float, verdict: Verdict) -> CaseRecord | None:
        record = self._records.get(verdict.case_id)
        if record is None or record.verdict:
            return None
        record.verdict, record.waited = verdict, at - record.at
        if not record.is_withdrawn:
            by = Decider.OPERATOR if verdict.answer == Skill.ASK_OPERATOR else verdict.by
            self.settled[UNANSWERED] -= 1
            self.settled[by.value] += 1
        return record
