"""Multinomial logistic regression in NumPy, so that training on a robot needs nothing more."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .calibration import softmax

Array = NDArray[Any]
_STEPS = 400


class Linear(NamedTuple):
    weights: Array  # a row for each feature, a column for each label
    bias: Array

    def logits(self, features: Array) -> Array:
        return np.asarray(features @ self.weights + self.bias)


def fit_logistic(
    features: Array, truth: Array, penalty: float, weight: Array | None = None
) -> Linear:
    """`truth` holds label numbers. Each label counts the same, however many examples it has."""
    targets = np.eye(truth.max() + 1)[truth]
    shares = targets if weight is None else targets * weight[:, None]
    share = (shares / np.maximum(shares.sum(0), 1e-12)).sum(1, keepdims=True) / targets.shape[1]
    mean = (features * share).sum(0)
    centred = np.asarray(features - mean, np.float32)
    # Böhning's bound on the curvature is fixed, so it is inverted once and every step is safe.
    _, spread, axes = np.linalg.svd(centred * np.sqrt(share, dtype=np.float32), full_matrices=False)
    design = np.column_stack([centred @ axes.T, np.ones(len(centred))])
    penalties = np.append(np.full(len(spread), penalty), 0)[:, None]
    curvature = np.append(spread**2, 1)[:, None] / 2 + penalties
    fitted = ahead = np.zeros((design.shape[1], targets.shape[1]))
    for step in range(_STEPS):
        slope = design.T @ (share * (softmax(design @ ahead) - targets)) + penalties * ahead
        before, fitted = fitted, ahead - slope / curvature
        ahead = fitted + step / (step + 3) * (fitted - before)
    weights = axes.T @ fitted[:-1]
    return Linear(weights, fitted[-1] - mean @ weights)
