"""What System 1 asks System 2, and the answer."""

from dataclasses import dataclass

from .words import CaseKind, Decider, Mode


@dataclass(frozen=True, slots=True)
class Attempt:
    answer: str
    outcome: str


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    kind: CaseKind
    opened: float
    mode: Mode
    summary: str
    answers: tuple[str, ...]  # skills; in a case that a user's rule opened, maybe labels
    evidence: tuple[str, ...] = ()
    tried: tuple[Attempt, ...] = ()
    freer_side: str = "left"
    state: str = ""


@dataclass(frozen=True, slots=True)
class Verdict:
    case_id: str
    answer: str
    by: Decider
    reason: str = ""
