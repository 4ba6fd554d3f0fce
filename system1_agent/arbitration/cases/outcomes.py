"""Judges each verdict by what followed: progress, an impact, or the same case again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ...vocabulary import Case, CaseKind, HabitAnswer, Outcome, Sequel, Skill, Verdict
from ..motion.skills import Ending, Manoeuvre
from ..safety.interlocks import EMERGENCY_STOP
from ..world.evidence import Evidence
from ..world.geometry import FixedPose

AWAY = 0.4  # m from the case's place; more than backing up gains
CREPT = 0.2
ON_ITS_WAY = 0.1  # m into a released spot, after which a new case is about something else
PATIENCE = 40.0  # s

Judged = tuple[Sequel, str] | None


@dataclass
class _Watch:
    case: Case
    verdict: Verdict
    since: float
    start: FixedPose
    manoeuvre: Manoeuvre | None = None


@dataclass
class OutcomeTracker:
    judged: list[Outcome] = field(default_factory=list)
    _watches: list[_Watch] = field(default_factory=list)
    _now: float = 0.0
    _place: FixedPose = field(default_factory=FixedPose)

    def watch(self, case: Case, verdict: Verdict) -> None:
        self._watches.append(_Watch(case, verdict, self._now, self._place))

    def follow(self, manoeuvre: Manoeuvre) -> None:
        """The one that carries out the newest verdict."""
        if self._watches:
            self._watches[-1].manoeuvre = manoeuvre

    def follow_again(self, running: Manoeuvre) -> None:
        for watch in self._watches:
            if watch.manoeuvre == running:
                watch.manoeuvre = running

    def advance(self, evidence: Evidence) -> None:
        self._now, self._place = evidence.tracker.now, evidence.tracker.pose
        if self._watches:
            self._judge(partial(self._by_motion, evidence.settings.habits.ground))

    def see(self, case: Case) -> None:
        self._judge(partial(self._by_next_case, case))

    def hear(self, event: str, detail: str) -> None:
        if event == "impact":
            self._judge(lambda _: (Sequel.IMPACT, detail))
        elif event == EMERGENCY_STOP:
            self._judge(lambda _: (Sequel.FAILED, detail))

    def overtake(self, by: str, but: tuple[str, ...] = ()) -> None:
        """Ends the watch on every verdict but those with these answers."""
        self._judge(lambda w: None if w.verdict.answer in but else (Sequel.OVERTAKEN, f"by {by}"))

    def _judge(self, judge: Callable[[_Watch], Judged]) -> None:
        watches, self._watches = self._watches, []
        for watch in watches:
            if judged := judge(watch):
                case, verdict = watch.case, watch.verdict
                answer = str(verdict.answer)
                self.judged.append(Outcome(self._now, case.id, answer, verdict.by, *judged))
            else:
                self._watches.append(watch)

    def _by_motion(self, ground: float, watch: _Watch) -> Judged:
        answer, manoeuvre = watch.verdict.answer, watch.manoeuvre
        shift = watch.start.to_robot(self._place.position)
        if manoeuvre and manoeuvre.ending is not Ending.COMPLETED:
            return _by_ending(answer, manoeuvre)
        if answer == HabitAnswer.RELEASE:
            # Only having driven over it shows that it was harmless.
            if shift.real >= ground and abs(shift.imag) <= ground / 2:
                return Sequel.PROGRESS, "it drove over the spot"
            if abs(shift) > 2 * ground:
                return Sequel.OVERTAKEN, "it went another way"
        elif abs(shift) >= AWAY or (answer == Skill.CREEP and shift.real >= CREPT):
            return Sequel.PROGRESS, f"it got {abs(shift):.1f} m on"
        if answer != Skill.ASK_OPERATOR and self._now - watch.since > PATIENCE:
            return Sequel.OVERTAKEN, f"nothing followed in {PATIENCE:g} s"
        return None

    def _by_next_case(self, case: Case, watch: _Watch) -> Judged:
        before = watch.case
        is_trouble = case.kind in (CaseKind.IMPACT, CaseKind.STUCK)
        if watch.verdict.answer == HabitAnswer.RELEASE:
            has_entered = watch.start.to_robot(self._place.position).real >= ON_ITS_WAY
            is_repeat = case.releasable and case.stops and not has_entered
            return (Sequel.REPEATED, case.summary) if is_repeat or is_trouble else None
        was_doubt = before.kind is CaseKind.DOUBT and not before.stops
        if was_doubt and case.kind is CaseKind.BLOCKED and watch.verdict.answer == Skill.WAIT:
            return Sequel.PROGRESS, f"a closer look ended the doubt: {case.summary}"
        if case.kind is not before.kind and not is_trouble:
            return Sequel.OVERTAKEN, f"by another case: {case.summary}"
        if case.stops and not before.stops and not is_trouble:
            return Sequel.OVERTAKEN, f"by a stop: {case.summary}"
        return Sequel.REPEATED, case.summary


def _by_ending(answer: str, manoeuvre: Manoeuvre) -> Judged:
    """For a manoeuvre that is under way, or was not completed."""
    if not (ending := manoeuvre.ending):
        return None
    # A creep is there to find out, and a stop is one of the things that it may find.
    was_stopped = ending is Ending.STOPPED and answer != Skill.CREEP
    has_failed = was_stopped or ending is Ending.STALLED
    return Sequel.FAILED if has_failed else Sequel.OVERTAKEN, f"{answer} {manoeuvre.outcome}"
