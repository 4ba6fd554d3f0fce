"""Opens cases and takes their verdicts. One is open at a time, and one situation makes one.

A situation outlives its case: if the answer did not help, the next case says what was tried.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..settings.habits import HabitSettings
from ..vocabulary import Attempt, Case, CaseKind, Decider, HabitAnswer, Sense, Skill, Verdict
from .evidence import Evidence
from .outcomes import Outcomes
from .skills import LEAST_BACK_UP, Manoeuvre
from .steering import freer_side
from .waiver import Waiver

SCENE_CHANGE_TIME = 0.5  # s without its cause after which a case is withdrawn
SCENE_CHANGE_DISTANCE = 0.75
OVER_TIME, OVER_DISTANCE = 10.0, 0.3  # without its cause, either of these ends a situation
LATE = 2.0  # s past the deadline after which the escalation server is taken to be gone
MAX_ATTEMPTS = 8
_LEAD_TO_RELEASES = (Skill.ASK_OPERATOR, HabitAnswer.RELEASE)


class Cause(NamedTuple):
    """Why a case is wanted now."""

    kind: CaseKind
    summary: str
    stops: bool = True  # whether the robot is standing for it
    may_be_overruled: bool = False  # by a planner that the user trusts
    rule: str = ""  # the user's rule that asks
    labels: tuple[str, ...] = ()
    sensor: str = ""
    held_by: str = ""  # the built-in rule
    releasable: bool = False
    drop: bool = False
    blind_to_drops: bool = False


@dataclass
class _Situation:
    cause: Cause
    position: complex
    last_seen: float
    tried: list[Attempt] = field(default_factory=list)
    attempt: Manoeuvre | None = None
    operator_asked: bool = False
    case: Case | None = None  # its latest


class Docket:
    def __init__(self, tell: Callable[[str, str], None]) -> None:
        self._tell = tell
        self._count = 0
        self._situation: _Situation | None = None
        self._open: Case | None = None
        self._opened_at = 0j
        self.opened: list[Case] = []
        self.withdrawn: list[str] = []
        self.outcomes = Outcomes()

    def advance(
        self, cause: Cause | None, evidence: Evidence, state: str, *, busy: bool, steers: bool
    ) -> None:
        """While the robot is `busy` with a manoeuvre, a situation neither ends nor gets a case.
        Skills that make motion are offered only if it `steers`."""
        now, position = evidence.odometer.now, evidence.odometer.place.position
        self.outcomes.advance(evidence)
        situation = self._situation
        if situation:
            self._review(situation, cause, evidence, busy=busy)
        if cause is None or busy or self._open:
            return
        if self._situation is None:
            self._situation = _Situation(cause, position, now)
        situation = self._situation
        situation.cause = cause
        if situation.operator_asked and situation.case and _got_worse(situation.case, cause):
            situation.operator_asked = False
            self._tell("operator_not_needed", situation.case.summary)
        if situation.operator_asked or (situation.tried and not steers and not cause.stops):
            return
        self._count += 1
        self._opened_at = position
        self._open = situation.case = Case(
            id=f"{math.floor(now * 1000)}-{self._count}",
            kind=cause.kind,
            opened=now,
            mode=evidence.settings.mode,
            summary=cause.summary,
            answers=_answers(situation, evidence, steers),
            evidence=evidence.lines(),
            tried=tuple(situation.tried),
            freer_side="left" if freer_side(evidence) > 0 else "right",
            state=state,
            sensor=cause.sensor,
            rule=cause.rule or cause.held_by,
            stops=cause.stops,
            releasable=cause.releasable,
            drop=cause.drop,
            blind_to_drops=cause.blind_to_drops,
        )
        self.outcomes.see(self._open)
        self.opened.append(self._open)
        self._tell("case", cause.summary)

    def take(self, verdict: Verdict, habits: HabitSettings) -> Cause | None:
        """The cause that the verdict answers, or None if it is dropped."""
        case, situation = self._open, self._situation
        if case is None or situation is None or verdict.case_id != case.id:
            self._tell("verdict_dropped", "its case is no longer open")
            return None
        self._open = None
        if not _admits(case, verdict, habits):
            self._tell("verdict_dropped", f"{verdict.answer[:40]!r} was not among the answers")
            # A habit passes over what was tried; it would else give the same answer for ever.
            tried = verdict.answer[:40] if verdict.by is Decider.HABIT else Skill.WAIT.value
            situation.tried.append(Attempt(tried, "the verdict was no possible answer"))
            return None
        because = f": {verdict.reason[:200]}" if verdict.reason else ""
        self._tell("verdict", f"{verdict.answer}, by the {verdict.by}{because}")
        if not situation.cause.labels:
            self.outcomes.watch(case, verdict)
        if verdict.answer == Skill.ASK_OPERATOR:
            situation.operator_asked = True
            self._tell("operator_needed", case.summary)
        elif situation.cause.labels or verdict.answer == HabitAnswer.RELEASE:
            self._situation = None
        return situation.cause

    def follow(self, manoeuvre: Manoeuvre) -> None:
        self.outcomes.follow(manoeuvre)
        if self._situation:
            self._situation.attempt = manoeuvre

    def release(self, evidence: Evidence) -> None:
        """The operator's. It is judged as a verdict is, if the robot stands before something that
        the camera still sees: a cat that was carried off first must teach nothing."""
        situation = self._situation
        self._end_situation()
        self.outcomes.overtake("the operator's release", but=_LEAD_TO_RELEASES)
        if situation and situation.case and situation.cause.releasable and situation.cause.stops:
            waiver = waiver_for(situation.case.sensor, evidence)
            seen = [hazard for hazard in evidence.chart.hazards if not hazard.remembered]
            if waiver and any(waiver.covers(hazard).any() for hazard in seen):
                verdict = Verdict(situation.case.id, HabitAnswer.RELEASE, Decider.OPERATOR)
                self.outcomes.watch(situation.case, verdict)

    def clear(self) -> None:
        self.outcomes.overtake("an order, a reset or a change of mode")
        self._end_situation()

    def _end_situation(self) -> None:
        self._withdraw()
        if self._situation and self._situation.operator_asked:
            self._tell("operator_not_needed", self._situation.cause.summary)
        self._situation = None

    def _review(
        self, situation: _Situation, cause: Cause | None, evidence: Evidence, *, busy: bool
    ) -> None:
        now, position = evidence.odometer.now, evidence.odometer.place.position
        if situation.attempt and situation.attempt.outcome:
            situation.tried.append(Attempt(situation.attempt.name, situation.attempt.outcome))
            situation.attempt = None
        is_same = cause is not None and _topic(cause) == _topic(situation.cause)
        if (is_same and not busy) or situation.attempt:
            situation.last_seen = now
        absent, moved = now - situation.last_seen, abs(position - situation.position)
        if self._open:
            is_late = now - self._open.opened > evidence.settings.planner.deadline + LATE
            has_left = abs(position - self._opened_at) > SCENE_CHANGE_DISTANCE
            # An answer to a doubt must not be carried out on what has become a block.
            got_worse = cause and _got_worse(self._open, cause)
            if is_late or has_left or got_worse or absent > SCENE_CHANGE_TIME:
                self._withdraw()
            if has_left and is_same:
                situation.tried.append(Attempt(Skill.WAIT.value, "it drove on meanwhile"))
        is_other = cause is not None and not is_same
        ends_at_once = situation.cause.kind in (CaseKind.SENSOR, CaseKind.RULE, CaseKind.STATE)
        is_over = moved > OVER_DISTANCE or is_other or ends_at_once
        gives_way = is_other and not situation.attempt and not self._open
        if gives_way or absent > (SCENE_CHANGE_TIME if is_over else OVER_TIME):
            self._end_situation()

    def _withdraw(self) -> None:
        if self._open:
            self.withdrawn.append(self._open.id)
            self._open = None


def waiver_for(sensor: str, evidence: Evidence) -> Waiver | None:
    """None unless that camera is working."""
    for witness, judgment in evidence.valid(Sense.VISION):
        if witness.name == sensor:
            return Waiver.of(judgment, witness.place, evidence.settings.habits.ground)
    return None


def _admits(case: Case, verdict: Verdict, habits: HabitSettings) -> bool:
    if verdict.by is Decider.HABIT:
        if verdict.answer == HabitAnswer.RELEASE:
            return case.releasable and case.stops and habits.enabled and habits.releases
        # The trust to creep into a block is the planner's, and no habit inherits it.
        if verdict.answer == Skill.CREEP and case.kind is CaseKind.BLOCKED:
            return False
    return verdict.answer in case.answers


def _got_worse(case: Case, cause: Cause) -> bool:
    is_new_block = cause.kind is CaseKind.BLOCKED and case.kind is not cause.kind
    return is_new_block or (cause.drop and not case.drop)


def _topic(cause: Cause) -> str:
    """Doubt, block, impact and being stuck at one place are all one situation: the way ahead."""
    own = (CaseKind.SENSOR, CaseKind.RULE, CaseKind.STATE)
    return f"{cause.kind} {cause.rule}" if cause.kind in own else "way"


def _answers(situation: _Situation, evidence: Evidence, steers: bool) -> tuple[str, ...]:
    """Only what is possible now. The operator can always be asked."""
    cause, settings = situation.cause, evidence.settings
    if cause.labels:
        return (*cause.labels, Skill.ASK_OPERATOR.value)
    skills = []
    if cause.kind is not CaseKind.SENSOR and len(situation.tried) < MAX_ATTEMPTS:
        skills.append(Skill.WAIT)
        is_trusted = cause.may_be_overruled and settings.planner.may_overrule_camera
        if cause.kind is CaseKind.DOUBT or is_trusted:
            skills.append(Skill.CREEP)
        if steers:
            skills += [Skill.GO_ROUND_LEFT, Skill.GO_ROUND_RIGHT]
        if steers and cause.stops:
            skills += [Skill.TURN_LEFT, Skill.TURN_RIGHT]
            if evidence.odometer.crossed_behind() >= LEAST_BACK_UP:
                skills.append(Skill.BACK_UP)
    return tuple(skill.value for skill in (*skills, Skill.ASK_OPERATOR))
