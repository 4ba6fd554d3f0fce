"""A classification tree (CART), small enough to read. scikit-learn would be a large dependency."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
LEAST_ROWS = 3  # in a leaf
# Two leaves with one label stay apart only to tell a sure region from a doubtful one.
SAME_PURITY, TELLING_ROWS = 0.15, 20


@dataclass(frozen=True)
class Tree:
    counts: Array  # of each label, among the rows that got here
    feature: int = 0
    threshold: float = 0.0
    branches: tuple[Tree, ...] = ()  # up to the threshold, and above it

    @property
    def logits(self) -> Array:
        counts = self.counts + 1 / len(self.counts)  # no label is ever impossible
        return np.asarray(np.log(counts / counts.sum()))

    @property
    def purity(self) -> float:
        return float(self.counts.max() / self.counts.sum())

    def cut(self, depth: int) -> Tree:
        """No deeper than this, and without the splits whose two sides say the same."""
        if not depth or not self.branches:
            return Tree(self.counts)
        low, high = (branch.cut(depth - 1) for branch in self.branches)
        is_same = low.counts.argmax() == high.counts.argmax() and (
            abs(low.purity - high.purity) < SAME_PURITY
            or min(low.counts.sum(), high.counts.sum()) < TELLING_ROWS
        )
        if is_same and not (low.branches or high.branches):
            return Tree(self.counts)
        return Tree(self.counts, self.feature, self.threshold, (low, high))

    def predict(self, rows: Array) -> Array:
        logits = np.tile(self.logits, (len(rows), 1))
        if self.branches:
            is_above = rows[:, self.feature] > self.threshold
            for branch, side in zip(self.branches, (~is_above, is_above), strict=True):
                logits[side] = branch.predict(rows[side])
        return logits

    def leaves(self) -> Iterator[tuple[dict[tuple[int, bool], float], Tree]]:
        """Each with the tightest threshold on the way to it, by feature and side."""
        if not self.branches:
            yield {}, self
        for is_above, branch in enumerate(self.branches):
            for bounds, leaf in branch.leaves():
                yield {(self.feature, bool(is_above)): self.threshold, **bounds}, leaf


def fit_tree(rows: Array, truth: Array, labels: int, depth: int) -> Tree:
    """`rows` are float32, as the exported model compares them; `truth` holds label numbers."""
    counts = np.bincount(truth, minlength=labels)
    if not depth or counts.max() == len(truth):
        return Tree(counts)
    splits = [_best_split(column, truth, counts) for column in rows.T]
    feature = max(range(len(splits)), key=lambda feature: splits[feature][0])
    purity, low, high = splits[feature]
    if not purity:
        return Tree(counts)
    is_above = rows[:, feature] > low
    branches = (fit_tree(rows[at], truth[at], labels, depth - 1) for at in (~is_above, is_above))
    return Tree(counts, feature, _round_between(low, high), tuple(branches))


def _best_split(column: Array, truth: Array, counts: Array) -> tuple[float, float, float]:
    """Its Gini purity, which is 0 if there is none, and the values on either side of it."""
    order = np.argsort(column, kind="stable")
    values = column[order]
    sizes = np.flatnonzero(values[1:] > values[:-1]) + 1
    sizes = sizes[(sizes >= LEAST_ROWS) & (sizes <= len(values) - LEAST_ROWS)]
    if not len(sizes):
        return 0.0, 0.0, 0.0
    below = np.cumsum(np.eye(len(counts))[truth[order]], axis=0)[sizes - 1]
    purity = (below**2).sum(1) / sizes + ((counts - below) ** 2).sum(1) / (len(values) - sizes)
    size = sizes[purity.argmax()]
    return float(purity.max()), float(values[size - 1]), float(values[size])


def _round_between(low: float, high: float) -> float:
    """The shortest number near the middle, so that a printed rule is the exact one."""
    if not np.isfinite(high - low):
        return low if np.isfinite(low) else float(np.nextafter(np.float32(high), -np.inf))
    for digits in range(1, 9):
        rounded = float(f"{(low + high) / 2:.{digits}g}")
        if abs(rounded - (low + high) / 2) <= (high - low) / 4 and np.float32(rounded) < high:
            return rounded
    return low
