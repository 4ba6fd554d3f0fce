"""Makes a model's confidence match how often it is right, by scaling its logits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
_TEMPERATURES = np.geomspace(0.05, 50, 241)


def softmax(logits: ArrayLike) -> Array:
    values = np.asarray(logits, dtype=np.float64)
    odds = np.exp(values - values.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def fit_temperature(logits: ArrayLike, truth: ArrayLike) -> float:
    """What to divide logits by. They must come from examples that the model was not fitted on.

    `logits` has a row for each example and a column for each label; `truth` holds label numbers.
    """
    scores = np.asarray(logits, dtype=np.float64)
    count, labels = scores.shape
    # Platt's softened targets: a few examples, all of them right, do not earn certainty.
    doubt = 1 / (count + 2)
    targets = np.full(scores.shape, doubt / (labels - 1))
    targets[np.arange(count), np.asarray(truth)] = 1 - doubt
    losses = [-(targets * np.log(softmax(scores / t) + 1e-300)).sum() for t in _TEMPERATURES]
    return float(_TEMPERATURES[np.argmin(losses)])
