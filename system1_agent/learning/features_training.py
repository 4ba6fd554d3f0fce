"""Fits a readable tree to a table's examples, and scores it on rows held out in blocks."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..perception.features.rules import Condition, TreeRule, save_rules
from ..perception.models.manifest import (
    FORMAT,
    MODEL_FILE,
    FeaturesInput,
    Manifest,
    Output,
    save_manifest,
)
from .calibration import Array, fit_temperature, softmax
from .confidence import Predictions
from .examples import Examples
from .holdout import balanced_accuracy, block_folds
from .tree import fit_tree, leaves, logits_of, tree_to_onnx

MAX_DEPTH = 8
WORTH_DEPTH = 0.01  # of accuracy; for less than this the shallower tree is taken
MAX_WORK = 5_000_000  # rows x features x labels; a longer table is thinned evenly


@dataclass(frozen=True)
class HeldOut:
    accuracy: float
    balanced_accuracy: float
    commonest_label: float  # the accuracy of always saying it
    blocks: list[float]  # the accuracy of each, in order
    calibration_error: float


@dataclass(frozen=True)
class TrainedTree:
    examples: Examples
    fitted_rows: int
    tree: Any
    temperature: float
    held_out: HeldOut

    @property
    def rules(self) -> list[TreeRule]:
        names, labels = self.examples.features, self.examples.labels
        return [
            TreeRule(
                tuple(Condition(names[at], above, value) for (at, above), value in bounds.items()),
                labels[chances.argmax()],
                float(softmax(np.log(chances) / self.temperature).max()),
                rows,
            )
            for bounds, chances, rows in leaves(self.tree)
        ]

    def save(self, folder: Path) -> None:
        names = self.examples.features
        (folder / MODEL_FILE).write_bytes(tree_to_onnx(self.tree))
        save_rules(folder, self.rules)
        manifest = Manifest(
            format=FORMAT,
            labels=self.examples.labels,
            output=Output(
                name="probabilities", gives="probabilities", temperature=self.temperature
            ),
            features=FeaturesInput(names=names),
        )
        save_manifest(folder, manifest)


def train_features(examples: Examples, max_depth: int = MAX_DEPTH) -> TrainedTree:
    labels = len(examples.labels)
    step = math.ceil(examples.rows.size * labels / MAX_WORK)
    # With the first row of each label, which thinning must not lose.
    kept = np.union1d(np.arange(0, len(examples.truth), step), np.unique(examples.truth, True)[1])
    rows, truth = examples.rows[kept], examples.truth[kept]
    folds = list(block_folds(_groups(truth)))
    logits = np.zeros((max_depth, len(truth), labels))
    for fit, held in folds:
        for depth in range(max_depth):
            tree = fit_tree(rows[fit], truth[fit], depth + 1)
            logits[depth, held] = logits_of(tree, rows[held], labels)
    accuracies = np.array([balanced_accuracy(truth, said) for said in logits.argmax(axis=2)])
    chosen = int(np.argmax(accuracies >= accuracies.max() - WORTH_DEPTH))
    temperature = fit_temperature(logits[chosen], truth)
    chances = softmax(logits[chosen] / temperature)
    right = chances.argmax(axis=1) == truth
    held_out = HeldOut(
        accuracy=float(right.mean()),
        balanced_accuracy=float(accuracies[chosen]),
        commonest_label=float(np.bincount(truth).max() / len(truth)),
        blocks=[float(right[held].mean()) for _, held in folds],
        calibration_error=Predictions(chances.max(axis=1), right, right).calibration_error(),
    )
    tree = fit_tree(rows, truth, chosen + 1)
    return TrainedTree(examples, len(truth), tree, temperature, held_out)


def _groups(truth: Array) -> Array:
    """One recording is cut by time alone, but a table that is sorted by label within each label."""
    is_sorted = np.count_nonzero(np.diff(truth)) < len(np.unique(truth))
    return truth if is_sorted else np.zeros_like(truth)
