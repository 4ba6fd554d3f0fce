"""A linear classifier, as weights that can be put into a model's graph."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from .calibration import Array


class Linear(NamedTuple):
    weights: Array  # a row for each feature, a column for each label
    bias: Array

    def logits(self, features: Array) -> Array:
        return np.asarray(features @ self.weights + self.bias)


def fit_logistic(
    features: Array, truth: Array, penalty: float, weight: Array | None = None
) -> Linear:
    """`truth` holds label numbers. Each label counts the same, however many examples it has."""
    weight = np.ones(len(truth)) if weight is None else weight
    totals = np.bincount(truth, weight)
    # For two labels scikit-learn fits one column, the difference of the two that are wanted.
    split = np.array([[-0.5], [0.5]]) if len(totals) == 2 else np.eye(len(totals))
    model = LogisticRegression(C=1 / penalty / (split**2).sum(0)[0], tol=1e-6, max_iter=2000)
    model.fit(features, truth, weight / totals[truth] / len(totals))
    return Linear((split @ model.coef_).T, split @ model.intercept_)
