"""The conditions of the rules about what the sensors can and cannot see."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator

from ..vocabulary import Authority, Finding, Judgment, Motion, Sense, Status, wrap
from .placing import spot_of
from .situation import Limit, Situation
from .witness import Witness

# A sector covers a direction that it all but holds, or failing that, one that it is close to.
COVERS_WITHIN = (math.radians(6), math.radians(30))
CLIFF_WITHIN = math.radians(50)
EDGE_MARGIN = 0.02


def failed_sensor(s: Situation) -> Iterator[Limit]:
    for witness in _failed_guards(s):
        scale = 0.0 if witness.settings.required else s.capped_at(s.settings.robot.slow_speed)
        yield Limit(scale, f"{witness.title}: {s.evidence.faults[witness.name]}", witness.name)


def cannot_tell(s: Situation) -> Iterator[Limit]:
    is_round = s.evidence.envelope.footprint.is_round
    for witness, judgment in s.evidence.valid(Sense.RANGE, Sense.VISION, Sense.FLOOR):
        if judgment.status is Status.CANNOT_TELL and witness.guards(s.wanted, is_round):
            reason = f"{witness.title} cannot tell: {judgment.reason}"
            yield Limit(s.capped_at(s.settings.robot.slow_speed), reason, witness.name, 0.0)


def obstacle_coverage(s: Situation) -> Iterator[Limit]:
    judgments = s.evidence.valid(Sense.RANGE, Sense.VISION)
    if not s.wanted.speed:
        yield from _blind_swing(s, [judgment for _, judgment in judgments])
        return
    for within in COVERS_WITHIN:
        sights = [(_sight(s, w, judgment, within), w.name) for w, judgment in judgments]
        sight, name = max(sights, default=(-math.inf, ""))
        if sight > -math.inf:
            # A short-sighted ranger could never keep the whole margin, and must still be usable.
            room = max(sight - s.settings.robot.margin, sight / 2)
            if room < math.inf:
                title = s.evidence.witnesses[name].title
                yield Limit(s.braking_for(room), f"{title} sees only {sight:.2f} m ahead", name)
            return
    yield from _blind(s, "no sensor looks that way")


def drop_coverage(s: Situation) -> Iterator[Limit]:
    witnesses = s.evidence.witnesses.values()
    if not s.wanted.speed or not any(w.sense is Sense.FLOOR and w.counts for w in witnesses):
        return
    direction, place = s.wanted.direction, s.evidence.odometer.place
    is_covered = False
    for witness, judgment in s.evidence.valid(Sense.FLOOR):
        for sector in judgment.sectors:
            spot = spot_of(judgment, sector)
            is_ahead = abs(wrap(cmath.phase(spot) - direction)) < CLIFF_WITHIN
            if is_ahead and sector.finding is not Finding.UNKNOWN:
                is_covered = True
                ahead = place.to_robot(witness.place.to_fixed(spot)) * cmath.rect(1, -direction)
                lead = ahead.real - s.evidence.envelope.wheel_reach
                reason = f"{witness.title} looks only {lead:.2f} m ahead of the wheels"
                yield Limit(s.braking_for(lead - EDGE_MARGIN), reason, witness.name)
    if not is_covered:
        yield from _blind(s, "no cliff sensor looks that way")


def tilt(s: Situation) -> Iterator[Limit]:
    return _felt(s, Motion.TILT)


def lifted(s: Situation) -> Iterator[Limit]:
    return _felt(s, Motion.LIFTED, Motion.FREE_FALL)


def _felt(s: Situation, *labels: Motion) -> Iterator[Limit]:
    for witness, judgment in s.evidence.valid(Sense.MOTION):
        if judgment.label in labels:
            reason = f"{witness.title}: {judgment.reason or judgment.label}"
            yield Limit(0.0, reason, witness.name, judgment.confidence)


def _failed_guards(s: Situation) -> Iterator[Witness]:
    is_round = s.evidence.envelope.footprint.is_round
    witnesses = (s.evidence.witnesses[name] for name in s.evidence.faults)
    return (w for w in witnesses if w.counts and w.guards(s.wanted, is_round))


def _blind(s: Situation, reason: str) -> Iterator[Limit]:
    # A failed sensor's side is not blind but forbidden, by a rule that the override suspends.
    for witness in _failed_guards(s):
        is_binding = witness.settings.required and witness.settings.authority is Authority.STOP
        if is_binding or s.interlocks.overridden:
            return
    speed = 0.0 if s.explores else s.settings.robot.blind_speed
    allowed = max(speed, s.settings.robot.min_speed) if speed else 0.0
    yield Limit(min(allowed / s.wanted.speed, 1.0), reason)


def _blind_swing(s: Situation, judgments: list[Judgment]) -> Iterator[Limit]:
    """Turning on the spot, the flanks of a robot that is not round move sideways."""
    envelope, robot = s.evidence.envelope, s.settings.robot
    lever = math.sqrt(max(envelope.footprint.reach**2 - envelope.footprint.inner_radius**2, 0.0))
    if envelope.footprint.is_round or abs(s.wanted.turn) * lever <= robot.blind_speed:
        return
    sectors = [each for j in judgments for each in j.sectors if each.finding is not Finding.UNKNOWN]
    for side in (math.pi / 2, -math.pi / 2):
        if not any(abs(wrap(e.bearing - side)) <= e.width / 2 + COVERS_WITHIN[1] for e in sectors):
            rate = max(robot.blind_speed / lever, envelope.least_turn_rate) * bool(
                robot.blind_speed
            )
            yield Limit(
                min(rate / abs(s.wanted.turn), 1.0), "no sensor looks where its corners swing"
            )
            return


def _sight(s: Situation, witness: Witness, judgment: Judgment, within: float) -> float:
    """How far beyond the body it sees the wanted way; minus infinity if it looks elsewhere."""
    direction, sure = s.wanted.direction, s.settings.confidence.sure
    farthest = -math.inf
    for finding, bearing, width, distance, confidence, _ in judgment.sectors:
        if abs(wrap(bearing - direction)) <= width / 2 + within and finding is not Finding.UNKNOWN:
            # Where a hazard or a doubt ends the sight, that has a rule of its own.
            is_open = finding is Finding.FREE and confidence >= sure
            farthest = max(farthest, distance if is_open else math.inf)
    origin = witness.place.to_fixed(complex(judgment.x, judgment.y))
    offset = s.evidence.odometer.place.to_robot(origin) * cmath.rect(1, -direction)
    return farthest + offset.real - s.evidence.envelope.footprint.extent(direction)
