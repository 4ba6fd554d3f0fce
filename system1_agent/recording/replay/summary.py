"""Sums a drive up as it passes, in memory that does not grow with its length."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from ...vocabulary import Action, Decision, Event, Judgment
from ...vocabulary.remedies import is_start_up
from ..moments import Moment
from ..trace.writer import PARKED
from .incidents import FAILED_SENSOR, Incidents

LONGEST_STEP = 2.0  # s beyond which nobody knows what the robot did
CLOCK_JUMP = 86_400.0  # s; a longer leap is the clock's being set, and no time that passed
NO_CAUSES = ("", "ramp")  # the ramp only follows what another rule did
ODOMETRY_EVENTS = "odometry_set_aside", "odometry_believed"
CHORD = 0.1  # m
MAX_NAMES = 200  # of causes, and of events


class Spread:
    """Durations, to within 1%."""

    _GROWTH, _LEAST, _MOST = 1.02, 1e-6, 1e6

    def __init__(self) -> None:
        self.count, self.most = 0, 0.0
        self._bins: Counter[int] = Counter()

    def add(self, seconds: float) -> None:
        if 0 <= seconds < self._MOST:
            self.count, self.most = self.count + 1, max(self.most, seconds)
            self._bins[round(math.log(max(seconds / self._LEAST, 1), self._GROWTH))] += 1

    def quantile(self, share: float) -> float:
        passed = 0
        for index in sorted(self._bins):
            passed += self._bins[index]
            if passed >= share * self.count:
                return min(self._LEAST * self._GROWTH**index, self.most)
        return 0.0


@dataclass
class StopCause:
    rule: str
    sensor: str
    example: str
    stopped: float = 0.0  # s
    slowed: float = 0.0


class DriveSummary:
    """Only moments from `start` to `end` count, in seconds into the drive."""

    def __init__(self, start: float = 0.0, end: float = math.inf) -> None:
        self.start, self.end = start, end
        self.at = 0.0  # s into the drive
        self.steps = 0
        self.set_aside = 0.0  # s for which odometry was not believed
        self._is_set_aside = False
        self._chords, self._corner, self._place = 0.0, 0j, 0j
        self._wanted = self._lost = self._unjudged = 0.0  # m
        self.began: datetime | None = None
        self.seconds = dict.fromkeys(Action, 0.0)
        self.incidents = Incidents()
        self.latencies: defaultdict[str, Spread] = defaultdict(Spread)
        self.events: Counter[str] = Counter()
        self.prompt_tokens = self.answer_tokens = 0
        self.longest_silences: dict[str, float] = {}  # s, of each sensor that then spoke again
        self._captured: dict[str, float] = {}
        self._causes: dict[tuple[str, str], StopCause] = {}
        self._before: Moment | None = None
        self._dated: tuple[float, datetime] | None = None

    @property
    def duration(self) -> float:
        return max(min(self.at, self.end) - self.start, 0.0)

    @property
    def distance(self) -> float:
        """Along chords, since the pose jitters from step to step."""
        return self._chords + abs(self._place - self._corner)

    @property
    def lost_share(self) -> float:
        """Of the distance that was wanted, and that its top speed would allow."""
        return self._lost / max(self._wanted, 1e-9)

    @property
    def unjudged_share(self) -> float:
        """Of the distance driven: with no motion wanted, or with a sensor that had failed."""
        return self._unjudged / max(self.distance, 1e-9)

    @property
    def stops_a_minute(self) -> float:
        return 60 * self.incidents.stops / max(self.duration, 1.0)

    @property
    def causes(self) -> list[StopCause]:
        """Those that held the robot back for longest come first."""
        return sorted(self._causes.values(), key=lambda c: c.stopped + c.slowed, reverse=True)

    def utc(self) -> datetime | None:
        if self._dated is None:
            return None
        return self._dated[1] + timedelta(seconds=self.at - self._dated[0])

    def take(self, moment: Moment) -> bool:
        """Whether it counts."""
        before, self._before = self._before, moment
        self._captured = {} if moment.gap else self._captured
        passed = moment.time - before.time if before else 0.0
        self.at += passed if 0 < passed < CLOCK_JUMP else 0.0
        if moment.utc and 1970 <= moment.utc.year < 9000:
            self._dated = self.at, moment.utc
        for name in (each.name for each in moment.step.events if each.name in ODOMETRY_EVENTS):
            self._is_set_aside = name == ODOMETRY_EVENTS[0]
        if not self.start <= self.at <= self.end:
            return False
        self.began = self.began or self.utc()
        place = complex(moment.pose.x, moment.pose.y)
        if before and self.steps and not moment.gap and 0 <= passed <= LONGEST_STEP:
            self._spend(passed, before)
            self._travel(place, before.step.decision)
        else:
            if before and self.steps and moment.gap == PARKED and 0 <= passed < CLOCK_JUMP:
                self._spend(passed, before)  # nothing changed meanwhile
            self._chords, self._corner, self._place = self.distance, place, place
        self.steps += 1
        self._measure(moment)
        return True

    def _travel(self, place: complex, decision: Decision) -> None:
        self._place = place
        if (chord := abs(place - self._corner)) >= CHORD:
            self._chords, self._corner = self._chords + chord, place
            self._unjudged += chord * (decision.wanted.is_zero or decision.rule == FAILED_SENSOR)

    def _spend(self, seconds: float, moment: Moment) -> None:
        decision = moment.step.decision
        self.seconds[decision.action] += seconds
        key = decision.rule, decision.sensor
        self.set_aside += seconds * self._is_set_aside
        if is_start_up(decision, self.at):
            return
        wanted = decision.allowed if decision.rule == "top_speed" else decision.wanted
        self._wanted += seconds * wanted.speed
        self._lost += seconds * (wanted.speed - decision.allowed.speed)
        if (
            decision.rule not in NO_CAUSES
            and key not in self._causes
            and len(self._causes) < MAX_NAMES
        ):
            self._causes[key] = StopCause(*key, decision.reason)
        if cause := self._causes.get(key):
            is_stop = decision.action is Action.STOP
            if is_stop and not cause.stopped:
                cause.example = decision.reason
            cause.stopped += seconds * is_stop
            cause.slowed += seconds * (not is_stop)

    def _measure(self, moment: Moment) -> None:
        if moment.took:
            self.latencies["decision"].add(moment.took)
        for judgment in moment.step.judgments:
            if f"reading:{judgment.sensor}" in self.latencies or len(self.latencies) < MAX_NAMES:
                age = moment.time + moment.took - judgment.captured
                self.latencies[f"reading:{judgment.sensor}"].add(age)
                self._note_silence(judgment, moment)
        for record in self.incidents.take(self.at, self.utc(), moment):
            if verdict := record.verdict:
                self.latencies[f"verdict:{verdict.by}"].add(record.waited)
                self.prompt_tokens += verdict.prompt_tokens
                self.answer_tokens += verdict.answer_tokens
        for event in filter(is_news, moment.step.events):
            if event.name in self.events or len(self.events) < MAX_NAMES:
                self.events[event.name] += 1

    def _note_silence(self, judgment: Judgment, moment: Moment) -> None:
        name, silences = judgment.sensor, self.longest_silences
        if (silence := moment.time - self._captured.get(name, math.inf)) > 0:
            silences[name] = max(silences.get(name, 0.0), silence)
        self._captured[name] = judgment.captured


def is_news(event: Event) -> bool:
    """Cases and verdicts are told with their incidents."""
    return event.name not in ("case", "verdict")
