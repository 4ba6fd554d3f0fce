"""How a command or a mission ended."""

from collections.abc import Callable
from dataclasses import dataclass

from ...vocabulary import Word

UNCONFIRMED = "The arbiter has not confirmed the stop yet. It is repeated until it does."
ShowProgress = Callable[[str, float], None]  # the stage, and the distance so far


class MissionOutcome(Word):
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class MissionResult:
    outcome: MissionOutcome
    reply: str
    distance: float = 0.0
    estimated: bool = False


def progress_line(stage: str, distance: float) -> str:
    return f"{stage} ({distance:.2f} m so far)" if distance else stage


def done(reply: str) -> MissionResult:
    return MissionResult(MissionOutcome.DONE, reply)


def failed(reply: str) -> MissionResult:
    return MissionResult(MissionOutcome.FAILED, reply)


def unclear(reply: str) -> MissionResult:
    return MissionResult(MissionOutcome.UNCLEAR, reply)


def stopped(warning: str) -> MissionResult:
    return done(f"Stopped. {warning}".strip())
