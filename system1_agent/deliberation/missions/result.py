"""How a command or a mission ended."""

from dataclasses import dataclass

from ...vocabulary import Word

UNCONFIRMED = "The arbiter has not confirmed the stop yet. It is repeated until it does."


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


def done(reply: str) -> MissionResult:
    return MissionResult(MissionOutcome.DONE, reply)


def failed(reply: str) -> MissionResult:
    return MissionResult(MissionOutcome.FAILED, reply)


def unclear(reply: str) -> MissionResult:
    return MissionResult(MissionOutcome.UNCLEAR, reply)


def stopped(warning: str) -> MissionResult:
    return done(f"Stopped. {warning}".strip())
