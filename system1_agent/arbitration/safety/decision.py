"""Says what is sent to the base, and why."""

from __future__ import annotations

from ...vocabulary import Action, Decision, Hold, Mode, Velocity
from .rules import Effect
from .situation import Situation
from .speed_limiter import LimitedVelocity


def decision_of(
    s: Situation, limited: LimitedVelocity, command: Velocity, manoeuvre: str, *, silent: bool
) -> Decision:
    """`command` is the driver's, and `manoeuvre` names the arbiter's own motion, if it has one."""
    allowed, mode = limited.allowed, s.settings.mode
    ruling = limited.found[0] if limited.found and limited.found[0].limit.scale < 1 else None
    if ruling:
        action = Action.STOP if ruling.limit.scale == 0 else Action.SLOW
        reason = ruling.limit.reason
    elif s.wanted.is_zero:
        action, reason = Action.IDLE, "waiting" if manoeuvre else "no motion is wanted"
    else:
        action, reason = Action.GO, "the way is clear"
    if command.y and not (ruling or s.wanted.y or manoeuvre):
        drive = s.settings.robot.drive
        reason = f"the command's sideways part is dropped, because robot.drive is {drive}"
    is_halted = any(each.rule.effect is Effect.HALT for each in limited.found)
    return Decision(
        time=s.now,
        mode=mode,
        wanted=s.wanted,
        allowed=allowed,
        sent=command if mode is Mode.OBSERVE and not is_halted else allowed,
        action=action,
        rule=ruling.rule.name if ruling else "",
        sensor=ruling.limit.sensor if ruling else "",
        confidence=ruling.limit.confidence if ruling else 1.0,
        reason=reason,
        hold=ruling.limit.hold if ruling else Hold.USUAL,
        manoeuvre=manoeuvre,
        agent=s.interlocks.agent,
        state=s.user_rules.state,
        overridden=s.interlocks.overridden,
        latches=tuple(s.interlocks.latches),
        silent=silent,
    )
