"""Fits the weights of a second look, and gives none to a model that shows no skill."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..deliberation.second_look.calibration import Weights
from .calibration import Array

FOLDS = 5
LEAST_EXAMPLES = 10  # of each answer
SIGNIFICANT = 2.33  # standard errors: one in a hundred models without skill gets a weight
RIDGE = 0.5  # of the features' total variance
PRIOR = 0.01


class Example(NamedTuple):
    features: Sequence[float]
    blocked: bool
    group: int  # examples of one place or one scene are held out together
    hazard_chance: float = 0.5  # by System 1


class Fit(NamedTuple):
    weights: Weights | None
    auc: float  # on examples that were held out; 0.5 is chance


def fit_look(examples: Sequence[Example]) -> Fit:
    blocked = np.array([each.blocked for each in examples], bool)
    folds = np.unique([each.group for each in examples], return_inverse=True)[1] % FOLDS
    if min(blocked.sum(), (~blocked).sum()) < LEAST_EXAMPLES or not folds.any():
        return Fit(None, math.nan)
    features = np.array([each.features for each in examples], float)
    # One number needs no probe, and its sign must be the question's.
    slopes, bias, scores = np.ones(1), 0.0, features[:, 0].copy()
    if features.shape[1] > 1:
        for fold in np.unique(folds):
            slopes, bias = _probe(features[folds != fold], blocked[folds != fold])
            scores[folds == fold] = features[folds == fold] @ slopes + bias
        slopes, bias = _probe(features, blocked)
    pairs = scores[blocked, None] - scores[~blocked]
    auc = float((np.sign(pairs).mean() + 1) / 2)
    if auc < 0.5 + SIGNIFICANT * math.sqrt((len(examples) + 1) / (12 * pairs.size)):
        return Fit(None, auc)
    chances = np.array([each.hazard_chance for each in examples])
    scale, shift = _scale(scores, blocked, np.log((chances + 1e-3) / (1 - chances + 1e-3)))
    if scale <= 0:  # it knows nothing that System 1 does not
        return Fit(None, auc)
    return Fit(Weights((scale * slopes).tolist(), float(scale * bias + shift)), auc)


def _probe(features: Array, blocked: Array) -> tuple[Array, float]:
    """Ridge regression, solved among the examples since there are fewer of them than features."""
    middle, truth = features.mean(0), np.where(blocked, 1.0, -1.0)
    centred = features - middle
    kernel = centred @ centred.T
    penalty = RIDGE * kernel.diagonal().mean() + 1e-9
    slopes = centred.T @ np.linalg.solve(
        kernel + penalty * np.eye(len(truth)), truth - truth.mean()
    )
    return slopes, float(truth.mean() - middle @ slopes)


def _scale(scores: Array, blocked: Array, known: Array) -> tuple[float, float]:
    """A logistic regression on top of the log odds that are known, by Newton's method."""
    middle, spread = scores.mean(), scores.std() + 1e-9
    given, fitted = np.column_stack([(scores - middle) / spread, np.ones(len(scores))]), np.zeros(2)
    prior = PRIOR * len(scores)
    for _ in range(200):
        chances = 1 / (1 + np.exp(-known - given @ fitted))
        # A quarter is the most that the curvature can be, so no step overshoots.
        curvature = given.T @ given / 4 + prior * np.eye(2)
        fitted += np.linalg.solve(curvature, given.T @ (blocked - chances) - prior * fitted)
    return fitted[0] / spread, fitted[1] - fitted[0] * middle / spread
