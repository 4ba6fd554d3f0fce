"""One habit, and what makes two cases alike."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from ...vocabulary import Case, CaseKind, HabitAnswer, Skill, Word
from .floor_pictures import FloorPicture

_TROUBLES: dict[str, str] = {
    CaseKind.DOUBT: "{sensor} is unsure of the way",
    CaseKind.BLOCKED: "{sensor} calls the way blocked",
    CaseKind.IMPACT: "{sensor} has felt an obstacle",
    CaseKind.STUCK: "the robot is stuck",
    CaseKind.STATE: "a state has lasted beyond its time limit",
    CaseKind.RULE: "rule {rule} asks",
}


class Standing(Word):
    LEARNING = "learning"
    ACTIVE = "active"
    RETIRED = "retired"


class Likeness(NamedTuple):
    """What cases must share. A part that has no bearing on the answer is left empty."""

    sensor: str
    state: str
    kind: str = ""
    rule: str = ""
    mode: str = ""
    stops: bool = True
    freer_side: str = ""

    @classmethod
    def of(cls, case: Case, answer: str) -> Likeness:
        if answer == HabitAnswer.RELEASE:  # a mark is harmless however it is come upon
            return cls(case.sensor, case.state)
        side = case.freer_side if answer.endswith(("_left", "_right")) else ""
        kind, mode = case.kind.value, case.mode.value
        return cls(case.sensor, case.state, kind, case.rule, mode, case.stops, side)


def enters_ground(answer: str) -> bool:
    """Such a habit holds only for ground that looks as it did."""
    return answer in (HabitAnswer.RELEASE, Skill.CREEP)


@dataclass
class Habit:
    likeness: Likeness
    answer: str
    id: int = 0  # none until it is stored
    standing: Standing = Standing.LEARNING
    streak: int = 0  # cases that others' verdicts settled so, since its last bad outcome
    uses: int = 0  # cases that it settled itself
    changed: float = 0.0  # s since 1970
    example: str = ""  # the summary of a case
    retired_for: str = ""
    pictures: list[FloorPicture] = field(default_factory=list)

    def __str__(self) -> str:
        like = self.likeness
        trouble = _TROUBLES.get(like.kind, "{sensor} holds the robot")
        conditions = [trouble.format(sensor=like.sensor, rule=like.rule)]
        if like.kind == CaseKind.STUCK and like.sensor:
            conditions[0] += f" at what {like.sensor} finds"
        if not like.stops:
            conditions.append("the robot is still moving")
        if like.freer_side:
            conditions.append(f"the {like.freer_side} is freer")
        if enters_ground(self.answer):
            conditions.append("the floor looks as in its pictures")
        setting = [f"in {like.mode} mode"] if like.mode else []
        setting += [f"in state {like.state}"] if like.state else []
        when = ", ".join([*setting, f"when {' and '.join(conditions)}"])
        return f"{when}: {self.answer.replace('_', ' ')}"
