"""What a judge's confidence is worth, and below which it should open a case."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .holdout import interval

BANDS = 10


class Band(NamedTuple):
    confidence: float  # the mean of the judgments in it
    accuracy: float
    judgments: int


@dataclass(frozen=True)
class Proposal:
    threshold: float | None  # None where even the surest judgments miss too much
    sure_share: float  # of all judgments, at or above it
    sure_missed: float  # of the hazards, missed at or above it


class Predictions:
    """For each judgment: its confidence, whether it was right, and whether a hazard was there.

    No threshold below `least` is proposed.
    """

    def __init__(
        self, confidence: ArrayLike, right: ArrayLike, hazard: ArrayLike, least: float = 0.5
    ) -> None:
        self.least = least
        self.confidence = np.asarray(confidence, dtype=np.float64)
        self.right = np.asarray(right, dtype=bool)
        self.hazard = np.asarray(hazard, dtype=bool)

    def sure_share(self, threshold: float) -> float:
        return float((self.confidence >= threshold).mean())

    def sure_missed(self, threshold: float) -> float:
        missed = self.hazard & ~self.right & (self.confidence >= threshold)
        return float(missed.sum() / max(1, self.hazard.sum()))

    def bands(self) -> list[Band]:
        band = np.minimum((self.confidence * BANDS).astype(int), BANDS - 1)
        return [
            Band(float(self.confidence[at].mean()), float(self.right[at].mean()), int(at.sum()))
            for at in (band == number for number in np.unique(band))
        ]

    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy."""
        gaps = (abs(band.confidence - band.accuracy) * band.judgments for band in self.bands())
        return sum(gaps) / len(self.confidence)

    def is_at_chance(self) -> bool:
        """Whether guessing could do as well. Always crying hazard would miss none, for one."""
        kinds = [self.right[self.hazard], self.right[~self.hazard]]
        if not all(map(len, kinds)):
            return False
        least = [interval(float(each.mean()), len(each))[0] for each in kinds]
        return sum(least) <= 1

    def propose(self, miss_rate: float) -> Proposal:
        """The lowest threshold that misses at most this share of the hazards."""
        for threshold in (percent / 100 for percent in range(round(self.least * 100), 101)):
            share, missed = self.sure_share(threshold), self.sure_missed(threshold)
            if share and missed <= miss_rate:
                return Proposal(threshold, share, missed)
        return Proposal(None, 0.0, 0.0)
