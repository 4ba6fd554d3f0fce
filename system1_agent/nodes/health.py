"""The arbiter's and the sensors' state, as diagnostics."""

from collections.abc import Iterator

from ..arbitration.arbiter import Arbiter
from ..arbitration.rules import RULES, Effect
from ..vocabulary import Status
from .agent_node import ERROR, OK, WARN, Diagnosis

_HALTING = {rule.name for rule in RULES if rule.effect is Effect.HALT}


def diagnose_arbiter(arbiter: Arbiter) -> Iterator[Diagnosis]:
    decision, evidence = arbiter.decision, arbiter.evidence
    level = WARN if decision.overridden else OK
    if decision.latches or decision.rule in _HALTING:
        level = ERROR
    source = "odometry" if evidence.odometer.measured else "dead reckoning"
    values = ("mode", decision.mode.value), ("state", decision.state), ("motion from", source)
    yield Diagnosis("arbiter", level, str(decision), values)
    if fault := evidence.odometer.check.fault:
        yield Diagnosis("odom", WARN, f"odometry is set aside: {fault}", ())
    for name, witness in evidence.witnesses.items():
        judgment, level = witness.judgment, OK
        message = f"{witness.title}: {witness.account(decision.time)}"
        if name in evidence.faults:
            level = ERROR if witness.settings.required and witness.counts else WARN
        elif judgment and judgment.warning:
            level, message = WARN, f"{witness.title}: {judgment.warning}"
        elif judgment and judgment.status is Status.CANNOT_TELL:
            level = WARN
        yield Diagnosis(name, level, message, (("topic", witness.settings.topic),))
