"""The arbiter's and the sensors' state, as diagnostics."""

from collections.abc import Iterator

from ...arbitration.arbiter import Arbiter
from ...arbitration.safety.rules import RULES, Effect
from ...vocabulary import Status
from ..base.agent_node import ERROR, OK, WARN, Diagnosis

_HALTING = {rule.name for rule in RULES if rule.effect is Effect.HALT}


def diagnose_arbiter(arbiter: Arbiter) -> Iterator[Diagnosis]:
    decision, evidence = arbiter.decision, arbiter.evidence
    level = WARN if decision.overridden else OK
    if decision.latches or decision.rule in _HALTING:
        level = ERROR
    source = "odometry" if evidence.tracker.measured else "dead reckoning"
    values = ("mode", decision.mode.value), ("state", decision.state), ("motion from", source)
    yield Diagnosis("arbiter", level, str(decision), values)
    if fault := evidence.tracker.check.fault:
        yield Diagnosis("odom", WARN, f"odometry is set aside: {fault}", ())
    level = WARN if arbiter.weak_braking else OK
    yield Diagnosis("braking", level, arbiter.weak_braking or "no stop has fallen short", ())
    if evidence.zones.are_waived:
        yield Diagnosis("zones", WARN, f"no zone is enforced, since {evidence.zones.lost}")
    for name, state in evidence.sensors.items():
        judgment, level = state.judgment, OK
        message = f"{state.title}: {state.account(decision.time)}"
        if name in evidence.faults:
            level = ERROR if state.settings.required and state.counts else WARN
        elif judgment and judgment.warning:
            level, message = WARN, f"{state.title}: {judgment.warning}"
        elif judgment and judgment.status is Status.CANNOT_TELL:
            level = WARN
        about = ("topic", state.settings.topic), ("authority", state.settings.authority.value)
        yield Diagnosis(name, level, message, about)
