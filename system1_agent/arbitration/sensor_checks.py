"""The conditions of the rules about failed sensors, and about what an IMU feels."""

from __future__ import annotations

from collections.abc import Iterator

from ..vocabulary import Motion, Sense, Status
from .situation import Limit, Situation
from .witness import Witness


def failed_sensor(s: Situation) -> Iterator[Limit]:
    for witness in failed_guards(s):
        scale = 0.0 if witness.settings.required else s.capped_at(s.settings.robot.slow_speed)
        yield Limit(scale, f"{witness.title}: {s.evidence.faults[witness.name]}", witness.name)


def cannot_tell(s: Situation) -> Iterator[Limit]:
    is_round = s.evidence.envelope.footprint.is_round
    for witness, judgment in s.evidence.valid(Sense.RANGE, Sense.VISION, Sense.FLOOR):
        if judgment.status is Status.CANNOT_TELL and witness.guards(s.wanted, is_round):
            reason = f"{witness.title} cannot tell: {judgment.reason}"
            yield Limit(s.capped_at(s.settings.robot.slow_speed), reason, witness.name, 0.0)


def tilt(s: Situation) -> Iterator[Limit]:
    return _felt(s, Motion.TILT)


def lifted(s: Situation) -> Iterator[Limit]:
    return _felt(s, Motion.LIFTED, Motion.FREE_FALL)


def failed_guards(s: Situation) -> Iterator[Witness]:
    is_round = s.evidence.envelope.footprint.is_round
    witnesses = (s.evidence.witnesses[name] for name in s.evidence.faults)
    return (w for w in witnesses if w.counts and w.guards(s.wanted, is_round))


def _felt(s: Situation, *labels: Motion) -> Iterator[Limit]:
    for witness, judgment in s.evidence.valid(Sense.MOTION):
        if judgment.label in labels:
            reason = f"{witness.title}: {judgment.reason or judgment.label}"
            yield Limit(0.0, reason, witness.name, judgment.confidence)
