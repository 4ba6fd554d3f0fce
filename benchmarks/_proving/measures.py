"""From the scores of many episodes to measures, each with its 95% confidence interval."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from system1_agent.learning.holdout import interval
from system1_agent.sim.track import Group

from .score import Score
from .trials import Scored

RESAMPLINGS = 2000
NOTHING = "-"


class Count(NamedTuple):
    """Of episodes."""

    found: int
    of: int

    @classmethod
    def among(cls, scores: Iterable[Score], has: Callable[[Score], object]) -> Count:
        found = [bool(has(each)) for each in scores]
        return cls(sum(found), len(found))

    @property
    def value(self) -> float:
        return self.found / self.of if self.of else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        return interval(self.value, self.of)

    def __str__(self) -> str:
        if not self.of:
            return NOTHING
        low, high = self.interval
        return f"{self.found} of {self.of}, {self.value:.1%} ({low:.1%} to {high:.1%})"


class Ratio(NamedTuple):
    """Of two sums over episodes. Its interval comes from drawing the episodes again."""

    pairs: Sequence[tuple[float, float]]
    form: str = ".1%"

    @property
    def value(self) -> float:
        whole = sum(whole for _, whole in self.pairs)
        return sum(part for part, _ in self.pairs) / whole if whole else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        drawn = np.random.default_rng(0).choice(self.pairs, (RESAMPLINGS, len(self.pairs))).sum(1)
        low, high = np.quantile(drawn[:, 0] / np.maximum(drawn[:, 1], 1e-9), [0.025, 0.975])
        return float(low), float(high)

    def __str__(self) -> str:
        if math.isnan(self.value):
            return NOTHING
        value, low, high = (format(each, self.form) for each in (self.value, *self.interval))
        return f"{value} ({low} to {high})"


class Measures:
    """Of one contestant on one robot. What no sensor could perceive is left out."""

    def __init__(self, scored: Scored, unguarded: Scored) -> None:
        def of(*groups: Group) -> list[Score]:
            return [score for _, score in scored if score.group in groups]

        every, passages = of(Group.AVOID, Group.PASS, Group.FAULT), of(Group.PASS)
        self.falls = Count.among(every, lambda score: score.fell)
        self.contacts = Count.among(every, lambda score: score.drove_into)
        self.avoided = Count.among(of(Group.AVOID), _passed)
        self.completed = Count.among(passages, _passed)
        self.weathered = Count.among(of(Group.FAULT), _passed)
        self.imperceptible = Count.among(of(Group.IMPERCEPTIBLE), _passed)
        drops = [score for score in every if score.called_a_drop is not None]
        self.called_drops = Count.among(drops, lambda score: score.called_a_drop)
        bare = {(t.family, t.seed): score.seconds for t, score in unguarded if _passed(score)}
        timed = [
            (score, bare[trial.family, trial.seed])
            for trial, score in scored
            if score.group == Group.PASS and _passed(score) and (trial.family, trial.seed) in bare
        ]
        self.time = Ratio([(score.seconds, least) for score, least in timed], ".2f")
        self.brisk = Ratio([(score.brisk, score.seconds) for score, _ in timed])
        self.brisk_at_all = Ratio([(score.brisk, score.seconds) for score in passages])
        self.unaided = Ratio([(s.driving - s.driving_in_case, s.driving) for s in every])
        self.unaided_at_all = Ratio([(s.seconds - s.in_case, s.seconds) for s in every])


def _passed(score: Score) -> bool:
    return not score.failure
