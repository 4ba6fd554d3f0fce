"""scikit-learn's decision tree, made readable: small, with round thresholds and soft leaves."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from skl2onnx import to_onnx
from sklearn.tree import DecisionTreeClassifier

from .calibration import Array

LEAST_ROWS = 3  # in a leaf
PRUNING = 0.002  # of Gini impurity that each leaf must take away
HUGE = 1e30  # stands for infinity, which a ranger sends and scikit-learn refuses
OPSETS = {"": 13, "ai.onnx.ml": 1}  # old enough for the ONNX Runtime of any ROS 2 machine
Bounds = dict[tuple[int, bool], float]  # thresholds, by feature and by whether it lies above


def fit_tree(rows: Array, truth: Array, depth: int) -> Any:
    """`rows` are float32, as the exported model compares them; `truth` holds label numbers."""
    model = DecisionTreeClassifier(
        max_depth=depth, min_samples_leaf=LEAST_ROWS, ccp_alpha=PRUNING, random_state=0
    )
    rows = rows.clip(-HUGE, HUGE)
    tree = model.fit(rows, truth).tree_
    reached = model.decision_path(rows).tocsc()
    for node in np.flatnonzero(tree.feature >= 0):
        low, high = (
            rows[reached[:, side[node]].indices, tree.feature[node]]
            for side in (tree.children_left, tree.children_right)
        )
        tree.threshold[node] = np.float32(_round_between(float(low.max()), float(high.min())))
    # One row's worth of doubt in each leaf, so that no label is ever impossible.
    shares, sizes = tree.value[:, 0] / tree.value.sum(2), tree.n_node_samples[:, None]
    tree.value[:, 0] = (shares * sizes + 1 / model.n_classes_) / (sizes + 1)
    return model


def logits_of(model: Any, rows: Array, labels: int) -> Array:
    chances = np.full((len(rows), labels), 1e-4)  # for a label that it has never seen
    chances[:, model.classes_] = model.predict_proba(rows.clip(-HUGE, HUGE))
    return np.asarray(np.log(chances))


def leaves(model: Any, node: int = 0) -> Iterator[tuple[Bounds, Array, int]]:
    """Each with the tightest thresholds on the way to it, its labels' chances and its rows."""
    tree = model.tree_
    if tree.feature[node] < 0:
        yield {}, tree.value[node, 0], int(tree.n_node_samples[node])
        return
    threshold = float(str(np.float32(tree.threshold[node])))
    for is_above, side in ((False, tree.children_left), (True, tree.children_right)):
        for bounds, chances, rows in leaves(model, side[node]):
            yield {(int(tree.feature[node]), is_above): threshold, **bounds}, chances, rows


def tree_to_onnx(model: Any) -> bytes:
    sample = np.zeros((1, model.n_features_in_), np.float32)
    exported = to_onnx(model, sample, "tree", target_opset=OPSETS, options={"zipmap": False})
    return bytes(exported.SerializeToString())


def _round_between(low: float, high: float) -> float:
    """The shortest number near the middle, so that a printed rule is the exact one."""
    if high - low > HUGE / 2:
        return low if high > HUGE / 2 else float(np.nextafter(np.float32(high), -np.inf))
    for digits in range(1, 9):
        rounded = float(f"{(low + high) / 2:.{digits}g}")
        if abs(rounded - (low + high) / 2) <= (high - low) / 4 and np.float32(rounded) < high:
            return rounded
    return low
