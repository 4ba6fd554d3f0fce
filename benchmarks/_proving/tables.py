"""The proving ground's results as tables, for the terminal and for the report."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .contestants import RIVALS, SIMPLE, TITLES, Contestant
from .measures import NOTHING, Count, Measures
from .trials import Scored

MET, MISSED = "met", "missed"


@dataclass(frozen=True)
class ResultTable:
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    pictures: Mapping[str, str] = field(default_factory=dict)  # PNG files, by their captions


def tables(scored: Scored) -> Iterator[ResultTable]:
    for robot in dict.fromkeys(trial.robot for trial, _ in scored):
        field = _Field(robot, scored)
        yield field.targets()
        if field.rivals:
            yield field.comparison()
        yield field.families()
        if field.of(Contestant.NODES):
            yield field.nodes()


class _Field:
    """All who ran on one robot."""

    def __init__(self, robot: str, scored: Scored) -> None:
        self._robot = robot
        self._scored = [each for each in scored if each[0].robot == robot]
        self.rivals = [rival for rival in RIVALS if self.of(rival)]
        # The unguarded robot also drives other seeds, to time them.
        guarding = [rival for rival in self.rivals if rival is not Contestant.NO_GUARD]
        self._shared = {trial.seed for rival in guarding for trial, _ in self.of(rival)}

    def of(self, contestant: Contestant, *, shared: bool = False) -> Scored:
        return [
            (trial, score)
            for trial, score in self._scored
            if trial.contestant is contestant and (not shared or trial.seed in self._shared)
        ]

    def _measures(self, contestant: Contestant, *, shared: bool = True) -> Measures:
        return Measures(self.of(contestant, shared=shared), self.of(Contestant.NO_GUARD))

    def targets(self) -> ResultTable:
        ours = self._measures(Contestant.OURS, shared=False)
        again = self._measures(Contestant.SECOND_PASS, shared=False)
        rows = [
            _row("falls", ours.falls, "0", -ours.falls.value),
            _row("contacts driven into", ours.contacts, "at most 1%", 0.01 - ours.contacts.value),
            _row("got through", ours.completed, "at least 95%", ours.completed.value - 0.95),
            _row(
                "got through on a second pass, after at most one release",
                again.completed,
                "at least 99%",
                again.completed.value - 0.99,
            ),
            _row("contacts on that second pass", again.contacts, "0", -again.contacts.value),
            _row(
                "stood its margin before a drop, and called it a drop",
                ours.called_drops,
                "at least 95%",
                ours.called_drops.value - 0.95,
            ),
            *self._against_rivals(),
            _row(
                "time to get through, against no guard",
                ours.time,
                "at most 1.2",
                1.2 - ours.time.value,
            ),
            _row(
                "share of that time at 90% of the speed that the geometry allows",
                ours.brisk,
                "at least 90%",
                ours.brisk.value - 0.9,
            ),
            _row("time at that speed, counting dead ends, waits and failures", ours.brisk_at_all),
            _row(
                "driving time with no case open",
                ours.unaided,
                "at least 95%",
                ours.unaided.value - 0.95,
            ),
            _row("the same, counting the time stood before hazards", ours.unaided_at_all),
            _row("came near a hazard, and neither touched nor fell", ours.avoided),
            _row("came through a fault", ours.weathered),
            _row("avoided what no sensor perceives (in no other row)", ours.imperceptible),
        ]
        return ResultTable(
            f"Targets: {self._robot}",
            "In brackets is the 95% confidence interval.",
            ["measure", "ours", "target", "result"],
            [row for row in rows if row[1] != NOTHING],
        )

    def _against_rivals(self) -> Iterator[list[str]]:
        ours = self._measures(Contestant.OURS)
        guarding = {r: self._measures(r) for r in self.rivals if r is not Contestant.NO_GUARD}
        for rival, theirs in guarding.items():
            if rival in SIMPLE:
                own, other = ours.contacts.found, theirs.contacts.found
                what = f"contacts on the shared seeds, against {TITLES[rival]}"
                yield _row(what, f"{own} against {other}", "at most a fifth", other - 5 * own)
        if guarding and ours.completed.of:
            best = max(guarding, key=lambda rival: guarding[rival].completed.found)
            own, other = ours.completed.found, guarding[best].completed.found
            what = f"got through on the shared seeds, against the best rival ({TITLES[best]})"
            yield _row(what, f"{own} against {other}", "no fewer", own - other)

    def comparison(self) -> ResultTable:
        rows = []
        for contestant in (Contestant.OURS, *self.rivals):
            each = self._measures(contestant)
            shown = each.contacts, each.completed, each.time, each.brisk, each.avoided
            rows.append([TITLES[contestant], str(each.falls.found), *map(str, shown)])
        return ResultTable(
            f"Against the rivals: {self._robot}",
            f"On the same {self._measures(Contestant.OURS).falls.of} episodes. The zones and the "
            "camera alone are our own versions of the rules of Nav2's collision monitor and of "
            "JetBot.",
            [
                "guard",
                "falls",
                "contacts driven into",
                "got through",
                "time against no guard",
                "time at speed",
                "hazards avoided",
            ],
            rows,
        )

    def families(self) -> ResultTable:
        groups = {trial.family: score.group for trial, score in self.of(Contestant.OURS)}
        columns = [self.of(Contestant.OURS), *(self.of(r, shared=True) for r in self.rivals)]
        rows = [
            [family, groups[family], *(_passes(each, family) for each in columns)]
            for family in sorted(groups, key=lambda family: (groups[family], family))
        ]
        titles = [TITLES[each] for each in (Contestant.OURS, *self.rivals)]
        note = "Episodes passed, of those run."
        return ResultTable(
            f"By scenario: {self._robot}", note, ["scenario", "group", *titles], rows
        )

    def nodes(self) -> ResultTable:
        alone = {(trial.family, trial.seed): score for trial, score in self.of(Contestant.OURS)}
        rows = [
            [
                f"{trial.family} {trial.seed}",
                *(
                    (each.failure or "passed")
                    + (f", {each.gap:.2f} m short" if each.gap else f" in {each.seconds:.1f} s")
                    for each in (alone[trial.family, trial.seed], score)
                ),
            ]
            for trial, score in self.of(Contestant.NODES)
        ]
        note = "The same episodes with the agent as ROS 2 processes, whose fallback is prompt."
        return ResultTable(
            f"Through the real nodes: {self._robot}",
            note,
            ["episode", "in one process", "as nodes"],
            rows,
        )


def _row(what: str, measured: object, target: str = "", spare: float = math.nan) -> list[str]:
    return [what, str(measured), target, "" if math.isnan(spare) else MET if spare >= 0 else MISSED]


def _passes(scored: Scored, family: str) -> str:
    count = Count.among((s for t, s in scored if t.family == family), lambda s: not s.failure)
    return f"{count.found}/{count.of}"
