"""What System 1 asks System 2, and the answer."""

from dataclasses import dataclass

from .words import CaseKind, Decider, Hold, Mode, Sequel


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
    sensor: str = ""  # whose evidence it rests on, if any
    rule: str = ""  # the one that holds or slows the robot, or the user's that asks
    stops: bool = True  # whether the robot stands for it
    releasable: bool = False  # only a camera holds the robot, and it sees no drop
    drop: bool = False  # a camera sees a drop on the path, which a plain release leaves standing
    blind_to_drops: bool = False  # a camera holds the robot, and no sensor measures drops
    hold: Hold = Hold.USUAL

    def may_be_looked_at(self, *, trusted: bool) -> bool:
        """Whether a second look may call it floor. A doubt may be an edge, and a robot that is
        blind to drops has nothing else that would find one."""
        is_harmless = self.kind is CaseKind.DOUBT and not self.blind_to_drops
        return self.releasable and (is_harmless or trusted)


@dataclass(frozen=True, slots=True)
class Verdict:
    case_id: str
    answer: str
    by: Decider
    reason: str = ""
    took: float = 0.0  # s from the case's arrival
    # The rest is empty unless a planner was asked.
    model: str = ""
    prompt: str = ""
    reply: str = ""  # the model's answer as it wrote it, or the planner's fault
    prompt_tokens: int = 0
    answer_tokens: int = 0


@dataclass(frozen=True, slots=True)
class Outcome:
    """A verdict, or the operator's release, judged by what followed."""

    time: float
    case_id: str
    answer: str
    by: Decider
    result: Sequel
    detail: str = ""
