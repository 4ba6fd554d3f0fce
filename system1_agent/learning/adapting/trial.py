"""Holds a model against examples that it was not fitted on, and says whether to offer it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from ...perception.camera.images import Picture
from ...perception.models.model import Model
from ...settings.rules import ConfidenceSettings
from ..holdout import interval
from .labelled_frame import COLUMNS, ROWS, LabelledFrame
from .rehearsal import NEAR_ROW, RenderedScene

SURE = ConfidenceSettings().sure
ROWS_OFF = 3  # by which a hazard may be misplaced, and still count as found
ALIKE = 3  # frames in a row, which show much the same floor and so count as one
LEAST_GAIN = 0.1  # a share of the errors
# Shares that may be lost: against the shipped model, so that losses cannot add up, and against the
# model in use, since two fits to the same floors differ that much.
NOISE, BETWEEN_FITS = 0.01, 0.05


@dataclass(frozen=True)
class TrialScores:
    """The first two are shares of errors on the drive's later part. Most are shares of columns."""

    floor_refused: float  # of the frames, since one column is enough to hold the robot
    hazards_missed: float | None  # of upright things, unless there were none
    low_objects_found: float
    drops_found: float
    low_objects_found_here: float  # staged on this place's floor
    drops_found_here: float
    earlier_floor_refused: float = 0.0  # of the frames that were learnt from

    @property
    def errors(self) -> float:
        """The earlier part counts too, since the later one may not show the floor that is hard."""
        return mean((self.floor_refused, self.earlier_floor_refused, self.hazards_missed or 0))

    @property
    def found(self) -> dict[str, float]:
        return {
            "of the walls and furniture here": 1 - (self.hazards_missed or 0),
            "low objects": self.low_objects_found,
            "drops": self.drops_found,
            "low objects on this floor": self.low_objects_found_here,
            "drops on this floor": self.drops_found_here,
        }


@dataclass(frozen=True)
class Adaptation:
    before: TrialScores
    after: TrialScores
    shipped: TrialScores
    tested_frames: int = 0  # of the later part, with floor that was driven over

    @property
    def refused_at_most(self) -> float:
        """The share of frames that so short a test cannot rule out, even on the same floors."""
        return interval(self.after.floor_refused, max(self.tested_frames // ALIKE, 1))[1]

    @property
    def objections(self) -> list[str]:
        """None, if the new model may be offered."""
        found = []
        if self.after.errors >= (1 - LEAST_GAIN) * self.before.errors:
            found.append("it is not clearly better")
        if self.after.floor_refused > self.before.floor_refused + BETWEEN_FITS:
            found.append("it refuses more floor in the later part of the drive")
        for what, share in self.after.found.items():
            least = max(self.shipped.found[what] - NOISE, self.before.found[what] - BETWEEN_FITS)
            if share < least:
                found.append(f"it finds fewer {what}")
        return found


def mark(
    model: Model,
    earlier: Sequence[LabelledFrame],
    later: Sequence[LabelledFrame],
    scenes: Sequence[RenderedScene],
    here: Sequence[RenderedScene],
) -> TrialScores:
    refused, missed = _errors(model, later)
    found = *_found(model, scenes), *_found(model, here)
    return TrialScores(refused, missed, *found, _errors(model, earlier[::ALIKE])[0])


def shows_floor(example: LabelledFrame) -> bool:
    return bool((example.nearest < ROWS - 1).any())


def _errors(model: Model, examples: Sequence[LabelledFrame]) -> tuple[float, float | None]:
    refused, missed = [], []
    for example in examples:
        ended, is_familiar = _ended(model, example.picture)
        early = ended[example.nearest + 1, range(COLUMNS)] > 1 - SURE
        if shows_floor(example):
            refused.append(bool(early.any()) or not is_familiar)
        missed += (ended[example.furthest, range(COLUMNS)] < 0.5)[example.furthest > 0].tolist()
    return mean(refused or [0.0]), mean(missed) if missed else None


def _found(model: Model, scenes: Sequence[RenderedScene]) -> tuple[float, float]:
    """The shares of the near low objects, and of the near drops, at which it ends the floor."""
    low, drops = [], []
    for scene in scenes:
        rows, is_drop, is_low = scene.ends()
        ended = _ended(model, scene.picture)[0]
        before, by = (
            ended[(rows + off).clip(0, ROWS), range(COLUMNS)] for off in (ROWS_OFF + 1, -ROWS_OFF)
        )
        # What it made of the floor before that is set aside, so that false alarms earn nothing.
        is_found = by - before > (1 - before) / 2
        low += is_found[is_low & (rows > NEAR_ROW)].tolist()
        drops += is_found[is_drop & (rows > NEAR_ROW)].tolist()
    return mean(low or [0.0]), mean(drops or [0.0])


def _ended(model: Model, picture: Picture) -> tuple[Picture, bool]:
    """By row and column, the chance that the floor ends there or nearer; and if it is familiar."""
    prediction = model.predict(picture)
    assert prediction.floor is not None
    ended = prediction.floor.sum(0)[::-1].cumsum(0)[::-1]
    return np.vstack([ended, np.zeros(COLUMNS)]), prediction.novelty <= 1
