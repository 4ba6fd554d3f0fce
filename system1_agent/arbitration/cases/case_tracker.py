"""Opens cases and takes their verdicts. One is open at a time, and one spell of trouble makes one.

The trouble outlives its case: if the answer did not help, the next case says what was tried.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...settings import Settings
from ...vocabulary import Attempt, Case, CaseKind, Decider, HabitAnswer, Hold, Sense, Skill, Verdict
from ..motion.skills import LEAST_BACK_UP, Manoeuvre
from ..motion.steering import freer_side
from ..world.evidence import Evidence
from ..world.geometry import FixedPose
from ..world.verdict_release import VerdictRelease
from .outcomes import OutcomeTracker

SCENE_CHANGE_TIME = 0.5  # s without its cause after which a case is withdrawn
SCENE_CHANGE_DISTANCE = 0.75
SAME_VIEW, SAME_HEADING = 0.15, 0.25  # m and rad, within which a picture shows the same hazard
OVER_TIME, OVER_DISTANCE = 10.0, 0.3  # without its cause, either of these ends the trouble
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
    hold: Hold = Hold.USUAL
    releasable: bool = False
    drop: bool = False
    blind_to_drops: bool = False


@dataclass
class _Trouble:
    cause: Cause
    position: complex
    last_seen: float
    tried: list[Attempt] = field(default_factory=list)
    attempt: Manoeuvre | None = None
    operator_asked: bool = False
    case: Case | None = None  # its latest
    in_view: VerdictRelease | None = None  # the floor that the camera showed then


class CaseTracker:
    opened: list[Case]
    withdrawn: list[str]
    outcomes: OutcomeTracker
    _count: int = 0
    _trouble: _Trouble | None = None
    _open: Case | None = None
    _opened_at: FixedPose = FixedPose()

    def __init__(self, tell: Callable[[str, str], None]) -> None:
        self._tell = tell
        self.opened, self.withdrawn, self.outcomes = [], [], OutcomeTracker()

    def advance(
        self, cause: Cause | None, evidence: Evidence, state: str, *, busy: bool, steers: bool
    ) -> None:
        """While the robot is `busy` with a manoeuvre, trouble neither ends nor gets a case.
        Skills that make motion are offered only if it `steers`."""
        now, position = evidence.tracker.now, evidence.tracker.pose.position
        self.outcomes.advance(evidence)
        trouble = self._trouble
        if trouble:
            self._review(trouble, cause, evidence, busy=busy)
        if cause is None or busy or self._open:
            return
        if self._trouble is None:
            self._trouble = _Trouble(cause, position, now)
        trouble = self._trouble
        trouble.cause = cause
        if trouble.operator_asked or (trouble.tried and not steers and not cause.stops):
            return
        self._count += 1
        self._opened_at = evidence.tracker.pose
        trouble.in_view = verdict_release_for(cause.sensor, evidence) if cause.releasable else None
        self._open = trouble.case = Case(
            id=f"{math.floor(now * 1000)}-{self._count}",
            kind=cause.kind,
            opened=now,
            mode=evidence.settings.mode,
            summary=cause.summary,
            answers=_answers(trouble, evidence, steers),
            evidence=evidence.lines(),
            tried=tuple(trouble.tried),
            freer_side="left" if freer_side(evidence) > 0 else "right",
            state=state,
            sensor=cause.sensor,
            rule=cause.rule or cause.held_by,
            hold=cause.hold,
            stops=cause.stops,
            releasable=cause.releasable,
            drop=cause.drop,
            blind_to_drops=cause.blind_to_drops,
        )
        self.outcomes.see(self._open)
        self.opened.append(self._open)
        self._tell("case", cause.summary)

    def take(self, verdict: Verdict, settings: Settings) -> Cause | None:
        """The cause that the verdict answers, or None if it is dropped."""
        case, trouble = self._open, self._trouble
        if case is None or trouble is None or verdict.case_id != case.id:
            self._tell("verdict_dropped", "its case is no longer open")
            return None
        self._open = None
        if not _admits(case, verdict, settings):
            self._tell("verdict_dropped", f"{verdict.answer[:40]!r} was not among the answers")
            # A habit passes over what was tried; it would else give the same answer for ever.
            tried = verdict.answer[:40] if verdict.by is Decider.HABIT else Skill.WAIT.value
            trouble.tried.append(Attempt(tried, "the verdict was no possible answer"))
            return None
        because = f": {verdict.reason[:200]}" if verdict.reason else ""
        self._tell("verdict", f"{verdict.answer}, by the {verdict.by}{because}")
        if not trouble.cause.labels:
            self.outcomes.watch(case, verdict)
        is_release = verdict.answer == HabitAnswer.RELEASE
        if verdict.answer == Skill.ASK_OPERATOR:
            trouble.operator_asked = True
            self._tell("operator_needed", case.summary)
        elif trouble.cause.labels or (is_release and verdict.by is Decider.HABIT):
            self._trouble = None
        elif is_release:
            trouble.tried.append(Attempt(verdict.answer, "the camera still doubts the way"))
        return trouble.cause

    def released_by(
        self, verdict: Verdict, cause: Cause, evidence: Evidence
    ) -> VerdictRelease | None:
        """A model has seen only the case's frame, and without trust it settles only doubts."""
        settings, shown = evidence.settings, self._trouble and self._trouble.in_view
        if verdict.by is Decider.HABIT:
            return verdict_release_for(cause.sensor, evidence)
        if not shown:
            return None
        is_trusted = settings.planner.may_overrule_camera and cause.stops
        below = math.inf if is_trusted else settings.confidence.sure
        return replace(shown, granted=evidence.tracker.now, below=below)

    @property
    def question(self) -> str:
        """The id of the case that has been left to the operator; empty if none has."""
        trouble = self._trouble
        return trouble.case.id if trouble and trouble.operator_asked and trouble.case else ""

    def follow(self, manoeuvre: Manoeuvre) -> None:
        self.outcomes.follow(manoeuvre)
        if self._trouble:
            self._trouble.attempt = manoeuvre

    def follow_again(self, running: Manoeuvre) -> None:
        """After a checkpoint was loaded, which holds copies of the manoeuvre that is under way."""
        self.outcomes.follow_again(running)
        if self._trouble and self._trouble.attempt == running:
            self._trouble.attempt = running

    def release(self, evidence: Evidence) -> None:
        """The operator's. It is judged as a verdict is, if the robot stands before something that
        the camera still sees: a cat that was carried off first must teach nothing."""
        trouble = self._trouble
        self._end_trouble()
        self.outcomes.overtake("the operator's release", but=_LEAD_TO_RELEASES)
        if trouble and trouble.case and trouble.cause.releasable and trouble.cause.stops:
            release = verdict_release_for(trouble.case.sensor, evidence)
            seen = [hazard for hazard in evidence.hazard_map.hazards if not hazard.remembered]
            if release and any(release.covers(hazard).any() for hazard in seen):
                verdict = Verdict(trouble.case.id, HabitAnswer.RELEASE, Decider.OPERATOR)
                self.outcomes.watch(trouble.case, verdict)

    def clear(self) -> None:
        self.outcomes.overtake("an order, a reset or a change of mode")
        self._end_trouble()

    def _end_trouble(self) -> None:
        self._withdraw()
        if self._trouble and self._trouble.operator_asked:
            self._tell("operator_not_needed", self._trouble.cause.summary)
        self._trouble = None

    def _review(
        self, trouble: _Trouble, cause: Cause | None, evidence: Evidence, *, busy: bool
    ) -> None:
        now, position = evidence.tracker.now, evidence.tracker.pose.position
        if trouble.attempt and trouble.attempt.outcome:
            trouble.tried.append(Attempt(trouble.attempt.name, trouble.attempt.outcome))
            trouble.attempt = None
        is_same = cause is not None and _topic(cause) == _topic(trouble.cause)
        if (is_same and not busy) or trouble.attempt:
            trouble.last_seen = now
        absent, moved = now - trouble.last_seen, abs(position - trouble.position)
        if self._open:
            is_late = now - self._open.opened > evidence.settings.planner.deadline + LATE
            has_left = abs(position - self._opened_at.position) > SCENE_CHANGE_DISTANCE
            # An answer to a doubt must not be carried out on what has become a block.
            got_worse = cause and _got_worse(self._open, cause)
            if is_late or has_left or got_worse or absent > SCENE_CHANGE_TIME:
                self._withdraw()
            if has_left and is_same:
                trouble.tried.append(Attempt(Skill.WAIT.value, "it drove on meanwhile"))
        if self.question and trouble.case and _topic(trouble.cause) == "way":
            # An answer is about the hazard that its picture showed, so another needs a new one.
            then, case = self._opened_at, trouble.case
            has_turned = abs(evidence.tracker.pose.yaw - then.yaw) > SAME_HEADING
            has_moved = has_turned or abs(position - then.position) > SAME_VIEW
            has_changed = cause and (_got_worse(case, cause) or cause.sensor != case.sensor)
            if has_moved or has_changed or absent > SCENE_CHANGE_TIME:
                trouble.operator_asked = False
                self._tell("operator_not_needed", case.summary)
        is_other = cause is not None and not is_same
        ends_at_once = trouble.cause.kind in (CaseKind.SENSOR, CaseKind.RULE, CaseKind.STATE)
        is_over = moved > OVER_DISTANCE or is_other or ends_at_once
        gives_way = is_other and not trouble.attempt and not self._open
        if gives_way or absent > (SCENE_CHANGE_TIME if is_over else OVER_TIME):
            self._end_trouble()

    def _withdraw(self) -> None:
        if self._open:
            self.withdrawn.append(self._open.id)
            self._open = None


def verdict_release_for(camera: str, evidence: Evidence) -> VerdictRelease | None:
    """None unless that camera is working."""
    for sensor, judgment in evidence.valid(Sense.VISION):
        if sensor.name == camera:
            return VerdictRelease.of(judgment, sensor.pose, evidence.settings.habits.ground)
    return None


def _admits(case: Case, verdict: Verdict, settings: Settings) -> bool:
    habits = settings.habits
    if verdict.by is Decider.SECOND_LOOK and verdict.answer == HabitAnswer.RELEASE:
        return case.may_be_looked_at(trusted=settings.planner.may_overrule_camera)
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
    """Doubt, block, impact and being stuck at one place are all about the way ahead."""
    own = (CaseKind.SENSOR, CaseKind.RULE, CaseKind.STATE)
    return f"{cause.kind} {cause.rule}" if cause.kind in own else "way"


def _answers(trouble: _Trouble, evidence: Evidence, steers: bool) -> tuple[str, ...]:
    """Only what is possible now. The operator can always be asked."""
    cause, settings = trouble.cause, evidence.settings
    if cause.labels:
        return (*cause.labels, Skill.ASK_OPERATOR.value)
    skills: list[Skill | HabitAnswer] = []
    if cause.kind is not CaseKind.SENSOR and len(trouble.tried) < MAX_ATTEMPTS:
        skills.append(Skill.WAIT)
        is_trusted = cause.may_be_overruled and settings.planner.may_overrule_camera
        if cause.kind is CaseKind.DOUBT or is_trusted:
            skills.append(Skill.CREEP)
        if is_trusted and cause.releasable:
            skills.append(HabitAnswer.RELEASE)
        if steers:
            skills += [Skill.GO_ROUND_LEFT, Skill.GO_ROUND_RIGHT]
        if steers and cause.stops:
            skills += [Skill.TURN_LEFT, Skill.TURN_RIGHT]
            if evidence.crossed_behind() >= LEAST_BACK_UP:
                skills.append(Skill.BACK_UP)
    return tuple(skill.value for skill in (*skills, Skill.ASK_OPERATOR))
