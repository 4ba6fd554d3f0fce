"""What the robot does, why it last stopped, and what would hold it now, in words."""

from __future__ import annotations

from ...arbitration.arbiter import Arbiter
from ...arbitration.safety.interlocks import TOLD_TO_STOP
from ...recording.replay.wording import span
from ...vocabulary import Action, Decision
from ...vocabulary.remedies import command_for, is_start_up, remedy


class Status:
    def __init__(self, arbiter: Arbiter) -> None:
        self._arbiter = arbiter
        self._last_stop: Decision | None = None

    def follow(self, decision: Decision) -> None:
        if (
            decision.action is Action.STOP
            and not decision.wanted.is_zero
            and decision.rule != TOLD_TO_STOP
            and not is_start_up(decision, 0.0)
        ):
            self._last_stop = decision

    def lines(self) -> str:
        now, last = self._arbiter.decision, self._last_stop
        doing = f" ({now.manoeuvre})" if now.manoeuvre else ""
        lines = [f"{now.mode} mode{doing}, {now}"]
        if last and last is not now:
            stopped = "It last stopped" if last.sent.is_zero else "It would last have stopped"
            lines.append(f"{stopped} {span(max(now.time - last.time, 0.0))} ago: {last.reason}.")
        return "\n".join(filter(None, [*lines, self.holding()]))

    def hold(self) -> tuple[str, str, str]:
        """The command that would end it, what holds the robot, and what to do. Any may be empty."""
        if not (held := self._arbiter.holding()):
            return "", "", ""
        rule, hold = held.rule.name, held.limit.hold
        # The remedy tells how to end a latch, so only its cause is named here.
        reason = self._arbiter.interlocks.latches.get(rule, held.limit.reason)
        return command_for(rule, hold), f"It is still held: {reason}.", remedy(rule, hold)

    def holding(self) -> str:
        return " ".join(filter(None, self.hold()[1:]))
