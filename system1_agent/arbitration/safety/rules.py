"""The one table of rules.

A rule can only take speed away, so their order changes no velocity: the lowest limit wins, and of
equal ones the earliest row gives the reason. To add a rule, write its condition and add a row.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...vocabulary import Authority, CaseKind, Word
from . import coverage_checks as coverage
from . import hazard_checks as hazards
from . import sensor_checks as sensors
from . import state_checks as state
from . import yield_checks as yielding
from . import zone_checks as zones
from .interlocks import EMERGENCY_STOP, REPEATED_BRAKING, REPEATED_IMPACTS, TOLD_TO_STOP
from .situation import Limit, Situation


class Effect(Word):
    HALT = "halt"  # stops even in observe mode, and is told even at rest
    STOP = "stop"
    BRAKE = "brake"  # as the distance demands, down to a stop
    CAP = "cap"


class Rule(NamedTuple):
    name: str
    condition: Callable[[Situation], Iterator[Limit]]
    effect: Effect
    overridable: bool = False  # suspended while the override is on
    case: CaseKind | None = None  # the case that it opens


RULES = (
    Rule(EMERGENCY_STOP, state.latched(EMERGENCY_STOP), Effect.HALT),
    Rule("no_heartbeat", state.no_heartbeat, Effect.HALT),
    Rule("bad_command", state.bad_command, Effect.HALT),
    Rule("bad_wiring", state.bad_wiring, Effect.HALT),
    Rule(REPEATED_IMPACTS, state.latched(REPEATED_IMPACTS), Effect.STOP, overridable=True),
    Rule(REPEATED_BRAKING, state.latched(REPEATED_BRAKING), Effect.STOP, overridable=True),
    Rule(TOLD_TO_STOP, state.told_to_stop, Effect.HALT),
    Rule("old_command", state.old_command, Effect.HALT),
    Rule("awaits_zero", state.awaits_zero, Effect.HALT),
    Rule("starting", state.starting, Effect.STOP),
    Rule("lifted", sensors.lifted, Effect.STOP),
    Rule("tilt", sensors.tilt, Effect.STOP),
    Rule("impact", state.impact, Effect.STOP, overridable=True),
    Rule("failed_sensor", sensors.failed_sensor, Effect.STOP, True, CaseKind.SENSOR),
    Rule("drop", hazards.measured_drop, Effect.BRAKE),
    Rule("obstacle", hazards.measured_obstacle, Effect.BRAKE, overridable=True),
    Rule("keep_out", zones.keep_out, Effect.BRAKE),
    Rule("detection", yielding.detection, Effect.BRAKE),
    Rule("moving_object", yielding.moving_object, Effect.BRAKE, overridable=True),
    Rule("unseen_floor", hazards.unseen_floor, Effect.BRAKE, True, CaseKind.BLOCKED),
    Rule("touched", hazards.touched_obstacle, Effect.BRAKE, True, CaseKind.IMPACT),
    Rule("camera", hazards.camera_hazard, Effect.BRAKE, True, CaseKind.BLOCKED),
    Rule("deep_doubt", hazards.deep_doubt, Effect.CAP, True, CaseKind.DOUBT),
    Rule("doubt", hazards.doubt, Effect.CAP, True, CaseKind.DOUBT),
    Rule("unconfirmed_echo", hazards.unconfirmed_echo, Effect.CAP, overridable=True),
    Rule("cannot_tell", sensors.cannot_tell, Effect.CAP, overridable=True),
    Rule("obstacle_coverage", coverage.obstacle_coverage, Effect.BRAKE),
    Rule("drop_coverage", coverage.drop_coverage, Effect.BRAKE),
    Rule("released_ground", coverage.released_ground, Effect.CAP, overridable=True),
    Rule("user_stop", state.user_stop, Effect.STOP),
    Rule("user_cap", state.user_cap, Effect.CAP),
    Rule("near_miss", state.near_miss, Effect.CAP),
    Rule("jolt", state.jolt, Effect.CAP),
    Rule("low_battery", state.low_battery, Effect.CAP),
    Rule("override", state.override, Effect.CAP),
    Rule("docking", state.docking, Effect.CAP),
    Rule("told_to_slow", state.told_to_slow, Effect.CAP),
    Rule("agent_speed", state.agent_speed, Effect.CAP),
    Rule("top_speed", state.top_speed, Effect.CAP),
    Rule("ramp", state.ramp, Effect.CAP),
)


class Ruling(NamedTuple):
    rule: Rule
    limit: Limit


def rulings(situation: Situation, hurry: Callable[[float], None] | None = None) -> list[Ruling]:
    """Every rule that applies, the one that binds hardest first.

    `hurry` is given the scale that the rows up to `obstacle` leave, since the rest take longer.
    """
    at_rest, overridden = situation.wanted.is_zero, situation.interlocks.overridden
    latches, found = situation.interlocks.latches, []
    for rule in RULES:
        if overridden and rule.overridable:
            continue
        if at_rest and not (rule.effect is Effect.HALT or rule.name in latches):
            continue
        for limit in rule.condition(situation):
            # A doubt is worth a case even if the robot is slow already.
            if limit.scale < 1 or rule.case is CaseKind.DOUBT:
                found.append(Ruling(rule, _within_authority(limit, situation)))
        if hurry and found and rule.name == "obstacle":
            hurry(min(each.limit.scale for each in found))
    return sorted(found, key=lambda ruling: ruling.limit.scale)


def _within_authority(limit: Limit, situation: Situation) -> Limit:
    sensor = situation.settings.sensors.get(limit.sensor)
    if sensor is None or sensor.authority is Authority.STOP:
        return limit
    if sensor.authority is Authority.ADVISE:
        return limit._replace(scale=1.0)
    slow = situation.capped_at(situation.settings.robot.slow_speed)
    return limit._replace(scale=max(limit.scale, slow))
