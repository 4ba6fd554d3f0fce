"""Holds out examples in blocks. Neighbours in time are near copies, so a random split flatters."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def block_folds(groups: ArrayLike, folds: int = 5) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Indices to fit on and to hold out, such that every example is held out once.

    Examples are in time order. Each group (a folder, say) is cut into consecutive blocks of its
    own; give all examples the same group to cut one recording by time alone.
    """
    names = np.asarray(groups)
    block = np.zeros(len(names), dtype=int)
    for name in np.unique(names):
        members = np.flatnonzero(names == name)
        block[members] = np.arange(len(members)) * folds // len(members)
    for fold in np.unique(block):
        yield np.flatnonzero(block != fold), np.flatnonzero(block == fold)


def balanced_accuracy(truth: ArrayLike, said: ArrayLike) -> float:
    """The mean, over the labels that occur, of the share of their examples that were right."""
    true, right = np.asarray(truth), np.asarray(truth) == np.asarray(said)
    return float(np.mean([right[true == label].mean() for label in np.unique(true)]))


def interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's, at 95%, which stays honest at none and at all."""
    weight = 1.96**2 / count
    middle = (share + weight / 2) / (1 + weight)
    half = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return max(middle - half, 0.0), min(middle + half, 1.0)
