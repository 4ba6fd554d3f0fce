"""Gives a trace's inputs to an arbiter again: with the recorded settings, or with others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...arbitration.arbiter import Arbiter
from ...deliberation.deciders.fallback import fallback_verdict
from ...settings import Settings
from ...settings.settings import is_changeable
from ...vocabulary import Change, Input, InputError, Judgment, Restore, Step, Verdict
from ..moments import Checkpoint, Moment, Recording, Snapshot, needs_snapshot
from ..trace.checkpoint import restore_state, state_version
from ..trace.reader import DAMAGED
from ..trace.records import MALFORMED
from ..trace.writer import PARKED

_NOT_THE_ARBITERS = (
    "storage.",
    "missions.",
    "places.",
    "dock.",
    "ui.",
    "voice.",
    "use_sim_time",
    "autostart",
)
_KNOWN_CASES = 16


def rerun(
    drive: Recording, other: Settings | None = None
) -> Iterator[tuple[Moment, Moment | None]]:
    """Each recorded moment with its repetition, or with None if no header has come yet.

    After a damaged line the arbiter lacks an input, so it may decide otherwise. Such moments are
    marked `after_damage`, until the next part says what state the arbiter was in.
    """
    if other:
        _check(drive, other)
    run: _Rerun | None = None
    is_exact = False
    for moment in drive:
        is_exact &= not moment.gap
        if moment.checkpoint and not is_exact:
            parked = run.arbiter if run and moment.gap == PARKED else None
            run = _Rerun(drive, moment, moment.checkpoint, other, parked)
            is_exact = moment.gap != DAMAGED or moment.checkpoint.state is not None
        yield moment, run.step(moment)._replace(after_damage=not is_exact) if run else None


def beside(drive: Recording, other: Recording) -> Iterator[tuple[Moment, Moment | None]]:
    """For one bag with two robot files: each moment of the one, with the other's at that time."""
    others, again = iter(other), None
    following = next(others, None)
    for moment in drive:
        if following and following.time <= moment.time:
            again, following = following, next(others, None)
        # One may take steps that the other does not, for a judgment that only it makes.
        while following and following.time < moment.time:
            again, following = following, next(others, None)
        yield moment, again


def changes(old: Settings, new: Settings) -> dict[str, object]:
    """By dotted name; None for a value that is no longer set."""
    before, after = old.parameters(), new.parameters()
    return {
        name: after.get(name)
        for name in sorted(before.keys() | after.keys())
        if before.get(name) != after.get(name) and not name.startswith(_NOT_THE_ARBITERS)
    }


def _check(drive: Recording, other: Settings) -> None:
    if strangers := sorted(other.sensors.keys() - drive.settings.sensors.keys()):
        raise InputError(
            f"the trace has no sensor {strangers[0]}; it has {', '.join(drive.settings.sensors)}"
        )
    if other.mode.steers:
        drive.note(
            "the recorded robot did not follow the replay's steering, "
            "so only the start of each difference is sure"
        )
    judges = [
        name
        for name in changes(drive.settings, other)
        if name.startswith("sensors.") and name.split(".")[1] in other.sensors
        if not name.endswith((".authority", ".required", ".timeout"))
    ]
    if judges:
        drive.note(
            f"a trace holds judgments, not readings, so no judge sees {', '.join(judges[:4])}"
            f"{' and more' * (len(judges) > 4)}; replay a bag to try that"
        )


class _Rerun:
    def __init__(
        self,
        drive: Recording,
        first: Moment,
        checkpoint: Checkpoint,
        other: Settings | None,
        parked: Arbiter | None,
    ) -> None:
        """A `parked` arbiter has missed nothing, and goes on if the stored state is no use."""
        self._drive, self._is_other = drive, other is not None
        self._due: list[Input] = []
        self._ids: dict[str, str] = {}  # of this run's cases, by those of the recorded ones
        if checkpoint.code != state_version():
            drive.note("another version of the arbiter wrote the trace, so decisions may differ")
        changed = changes(drive.settings, other) if other else {}
        restored = self._restored(checkpoint) if all(map(is_changeable, changed)) else None
        # A judgment says for how long it holds, which its judge took from the timeout.
        self._longer = {
            name: sensor.timeout - drive.settings.sensors[name].timeout
            for name, sensor in (other.sensors.items() if other else ())
        }
        self.arbiter = restored or parked or Arbiter(other or checkpoint.settings)
        if restored and changed:
            self._due.append(Change(changed))
        elif not (restored or parked) and checkpoint.state is not None:
            self._due.append(Restore(first.step.decision.latches))
            drive.note(
                "the arbiter's stored state does not fit this version or these settings, so it "
                "starts in mid-drive with no memory of hazards, cases or manoeuvres"
            )

    @staticmethod
    def _restored(checkpoint: Checkpoint) -> Arbiter | None:
        if checkpoint.state is None or checkpoint.code != state_version():
            return None
        try:
            return restore_state(checkpoint.state, checkpoint.settings)
        except MALFORMED:
            return None

    def step(self, recorded: Moment) -> Moment:
        inputs = (*self._due, *map(self._adapted, recorded.inputs))
        before, self._due = self.arbiter.decision, []
        step = self.arbiter.step(recorded.time, inputs)
        if not self._is_other:
            return recorded._replace(step=step)
        self._answer(step, recorded.step)
        snapshot = Snapshot.of(self.arbiter.evidence) if needs_snapshot(step, before) else None
        return recorded._replace(inputs=inputs, step=step, snapshot=snapshot)

    def _adapted(self, item: Input) -> Input:
        if isinstance(item, Judgment) and item.valid_for and self._longer.get(item.sensor):
            return replace(item, valid_for=item.valid_for + self._longer[item.sensor])
        if isinstance(item, Verdict) and item.case_id in self._ids:
            return replace(item, case_id=self._ids[item.case_id])
        return item

    def _answer(self, step: Step, recorded: Step) -> None:
        for case in step.cases:
            if same := next((each for each in recorded.cases if each.kind is case.kind), None):
                self._ids = dict([*self._ids.items(), (same.id, case.id)][-_KNOWN_CASES:])
            else:
                self._due.append(fallback_verdict(case))
                self._drive.note("the fallback answers the cases that only these settings open")
