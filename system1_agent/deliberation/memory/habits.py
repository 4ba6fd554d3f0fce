"""Learns from outcomes, and answers the cases that it has learnt."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ...settings.storage import HabitSettings
from ...vocabulary import (
    Case,
    CaseKind,
    Decider,
    Event,
    Ground,
    HabitAnswer,
    InputError,
    Outcome,
    Sequel,
    Skill,
    Verdict,
)
from ..text import shorten
from .floor_pictures import FloorPicture
from .habit import Habit, Likeness, Standing, enters_ground
from .habit_store import HabitStore

MAX_HABITS = 200
MAX_PICTURES = 3  # of one habit
MAX_AWAITED = 32  # cases whose outcomes may still come
FRESH = 0.6  # s between a picture and the case that it stands for
# For each picture that is compared, the likeliest first, whether it may be turned. There are few
# while the robot waits, and more while it learns.
TRIES_TO_ANSWER, TRIES_TO_LEARN = (True, False, False), (True,) * 12

_SKILLS = tuple(skill.value for skill in Skill if skill is not Skill.ASK_OPERATOR)


@dataclass
class _Awaited:
    case: Case
    ground: Ground | None
    habit: Habit | None = None  # that answered it
    released: Ground | None = None  # as it looked when the operator released it
    judged: set[str] = field(default_factory=set)


class Habits:
    """A file that cannot be used costs only the habits: `fault` says why, and others decide."""

    def __init__(self, settings: HabitSettings, store: HabitStore) -> None:
        self._faults = {"read": "", "write": ""}
        self._settings, self._store = settings, store
        self._habits: list[Habit] = []
        self._ids: set[int] = set()
        self._revision: bytes | None = None
        self._grounds: dict[str, Ground] = {}
        self._unsaved: dict[int, Habit] = {}  # such as one that was retired on a full disk
        self._awaited: dict[str, _Awaited] = {}
        self._refresh()

    @property
    def fault(self) -> str:
        return self._faults["read"] or self._faults["write"]

    def count(self, standing: Standing) -> int:
        return sum(habit.standing is standing for habit in self._habits)

    def see(self, ground: Ground) -> None:
        self._grounds[ground.sensor] = ground

    def hear(self, event: Event) -> None:
        if event.name == "released" and self._awaited:
            latest = next(reversed(self._awaited.values()))
            latest.released = latest.released or self._ground(latest.case, event.time)

    def answer(self, case: Case) -> Verdict | None:
        """Every case must come by here, whoever decides it, or its outcome teaches nothing."""
        if not self._settings.enabled:
            return None
        self._awaited.pop(case.id, None)  # a simulation that starts again repeats its ids
        awaited = self._awaited[case.id] = _Awaited(case, self._ground(case, case.opened))
        if len(self._awaited) > MAX_AWAITED:
            del self._awaited[next(iter(self._awaited))]
        if not self._refresh():
            return None
        if self._unsaved:
            self._save(self._unsaved.popitem()[1])
        tried = {attempt.answer for attempt in case.tried}
        likenesses = {
            answer: Likeness.of(case, answer)
            for answer in self._possible(case)
            if answer not in tried
        }
        fitting = [
            habit
            for habit in self._habits
            if habit.standing is Standing.ACTIVE and likenesses.get(habit.answer) == habit.likeness
        ]
        blind = (habit for habit in fitting if not enters_ground(habit.answer))
        habit = next(_matching(fitting, awaited.ground, TRIES_TO_ANSWER), None) or max(
            blind, key=lambda habit: habit.changed, default=None
        )
        if habit is None:
            return None
        awaited.habit = habit
        reason = f"habit {habit.id}, which has settled {habit.streak + habit.uses} like cases"
        return Verdict(case.id, habit.answer, Decider.HABIT, reason)

    def learn(self, outcome: Outcome) -> None:
        """An outcome that is told twice counts once."""
        awaited = self._awaited.get(outcome.case_id)
        if awaited is None or outcome.answer in awaited.judged:
            return
        awaited.judged.add(outcome.answer)
        own = awaited.habit if outcome.by is Decider.HABIT else None
        answer = outcome.answer
        if outcome.result is Sequel.OVERTAKEN or answer not in self._possible(awaited.case):
            return
        is_read = self._refresh()
        is_release = outcome.by is Decider.OPERATOR and answer == HabitAnswer.RELEASE
        ground = awaited.released if is_release else awaited.ground
        likeness = Likeness.of(awaited.case, answer)
        alike = [one for one in self._habits if (one.likeness, one.answer) == (likeness, answer)]
        used = [one for one in alike if own and one.id == own.id]
        if own and not outcome.result.is_bad:
            # It gets no picture from its own verdicts, or it could drift to anything, bit by bit.
            for habit in used:
                habit.uses += 1
                self._save(habit)
            return
        if enters_ground(answer):
            alike = list(_matching(alike, ground, TRIES_TO_LEARN))
        if outcome.result.is_bad:
            for habit in {one.id: one for one in (*used, *alike)}.values():
                self._retire(habit, outcome)
        elif is_read and (is_release or answer != HabitAnswer.RELEASE):
            best = max(alike, key=lambda one: one.streak, default=Habit(likeness, answer))
            self._credit(best, awaited.case, ground)

    def _possible(self, case: Case) -> list[str]:
        """The answers that a habit may learn or give in this case."""
        may_creep = case.releasable and case.kind is CaseKind.DOUBT
        skills = [s for s in _SKILLS if s in case.answers and (may_creep or s != Skill.CREEP)]
        # Ground is released only from close by, where the picture shows most.
        may_release = case.releasable and case.stops and self._settings.releases
        return [*skills, HabitAnswer.RELEASE.value] if may_release else skills

    def _ground(self, case: Case, at: float) -> Ground | None:
        ground = self._grounds.get(case.sensor)
        return ground if ground and abs(ground.captured - at) <= FRESH else None

    def _credit(self, habit: Habit, case: Case, ground: Ground | None) -> None:
        if enters_ground(habit.answer):
            if not (ground and (picture := FloorPicture(ground.side, ground.pixels)).is_usable):
                return
            habit.pictures = [*habit.pictures, picture][-MAX_PICTURES:]
        habit.streak += 1
        habit.example = shorten(case.summary, 200)
        if habit.streak >= self._settings.repeats:
            habit.standing, habit.retired_for = Standing.ACTIVE, ""
        elif habit.standing is Standing.RETIRED:
            habit.standing = Standing.LEARNING
        if not habit.id:
            self._make_room()
        self._save(habit)

    def _retire(self, habit: Habit, outcome: Outcome) -> None:
        if habit.standing is Standing.ACTIVE:
            habit.standing = Standing.RETIRED
            habit.retired_for = shorten(f"{outcome.result}: {outcome.detail}", 200)
        if habit.streak:
            habit.streak = 0
            self._save(habit)

    def _make_room(self) -> None:
        ranked = sorted(self._habits, key=lambda h: (h.standing is Standing.ACTIVE, h.changed))
        spare = {habit.id for habit in ranked[: max(len(ranked) + 1 - MAX_HABITS, 0)]}
        with self._noting_faults("write"):
            self._store.forget(spare)

    def _save(self, habit: Habit) -> None:
        habit.changed = time.time()
        if habit.id:
            self._unsaved[habit.id] = habit
        with self._noting_faults("write"):
            is_new = not habit.id
            self._store.save(habit)
            self._unsaved.pop(habit.id, None)
            if is_new:
                self._ids.add(habit.id)
                self._habits.append(habit)

    def _refresh(self) -> bool:
        """Follows what others did to the file. False if it cannot be read."""
        with self._noting_faults("read"):
            revision = self._store.revision()
            if revision and revision == self._revision:
                return True
            ids = self._store.ids() if self._settings.enabled else set()
            if ids - self._ids:
                self._habits = self._store.load()
            elif ids != self._ids:
                self._habits = [habit for habit in self._habits if habit.id in ids]
            self._ids, self._revision = ids, revision
            return True
        return False

    @contextmanager
    def _noting_faults(self, kind: str) -> Iterator[None]:
        self._faults[kind] = ""
        try:
            yield
        except InputError as error:
            self._faults[kind] = str(error)


def _matching(
    habits: Iterable[Habit], ground: Ground | None, tries: tuple[bool, ...]
) -> Iterator[Habit]:
    known = [(habit, picture) for habit in habits for picture in habit.pictures]
    if not (ground and known):
        return
    now = FloorPicture(ground.side, ground.pixels)
    signatures = np.concatenate([picture.signature for _, picture in known])
    distances = np.abs(signatures.reshape(len(known), -1) - now.signature)
    for index, may_turn in zip(distances.sum(axis=1).argsort(kind="stable"), tries, strict=False):
        habit, picture = known[index]
        if now.shows(picture, may_turn=may_turn):
            yield habit
