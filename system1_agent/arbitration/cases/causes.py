"""Which of the things that are going on, if any, deserves a case."""

from __future__ import annotations

from ...vocabulary import CaseKind, Sense
from ..safety.rules import Ruling
from ..safety.situation import Situation
from .case_tracker import Cause

FAILURE_TIME = 1.0  # s that a sensor must have failed for
START_TIME = 8.0  # the same, for one that has yet to be heard from


def find_cause(situation: Situation, found: list[Ruling], stuck: str) -> Cause | None:
    for name, rule in situation.user_rules.asking():
        sensor = situation.evidence.sensors.get(rule.sensor)
        says = (
            f": {sensor.title} says {sensor.judgment.reason}" if sensor and sensor.judgment else ""
        )
        return Cause(CaseKind.RULE, f"rule {name} asks{says}", rule=name, labels=rule.answers)
    # What a rule without a case stops the robot for, such as a measured obstacle, is plain.
    if not (found and found[0].limit.scale == 0 and found[0].rule.case is None):
        for ruling in found:
            if cause := _cause_of(ruling, situation):
                return cause
    if stuck:
        held = found[0] if found and found[0].limit.scale == 0 else None
        if held is None:
            return Cause(CaseKind.STUCK, stuck)
        rule_name, limit = held.rule.name, held.limit
        return Cause(CaseKind.STUCK, stuck, sensor=limit.sensor, held_by=rule_name, hold=limit.hold)
    if situation.user_rules.overstayed:
        return Cause(
            CaseKind.STATE, f"state {situation.user_rules.state} has lasted beyond its time limit"
        )
    return None


def _cause_of(ruling: Ruling, situation: Situation) -> Cause | None:
    kind, limit = ruling.rule.case, ruling.limit
    stops = limit.scale == 0
    if kind is None or not (stops or kind is CaseKind.DOUBT):
        return None
    if kind is CaseKind.SENSOR:
        sensor = situation.evidence.sensors[limit.sensor]
        patience = FAILURE_TIME if sensor.judgment else START_TIME
        if sensor.failed_since is None or situation.now - sensor.failed_since < patience:
            return None
    sees_drop = any(e.hazard.is_releasable and e.hazard.may_be_drop for e in situation.encounters)
    by_camera = limit.sensor in (each.name for each, _ in situation.evidence.valid(Sense.VISION))
    return Cause(
        kind,
        limit.reason,
        stops,
        may_be_overruled=kind is CaseKind.BLOCKED and not sees_drop,
        sensor=limit.sensor,
        held_by=ruling.rule.name,
        hold=limit.hold,
        releasable=kind in (CaseKind.BLOCKED, CaseKind.DOUBT) and by_camera and not sees_drop,
        drop=sees_drop,
        blind_to_drops=by_camera and not situation.evidence.valid(Sense.FLOOR, Sense.DEPTH),
    )
