"""Fits a readable tree to a table's examples, and scores it on rows held out in blocks."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..perception.features.rules import Condition, Rule, save_rules
from ..perception.manifest import FORMAT, MODEL_FILE, FeaturesInput, Manifest, Output, save_manifest
from .calibration import fit_temperature, softmax
from .confidence import Outcomes
from .examples import Examples
from .holdout import balanced_accuracy, block_folds
from .tree import Array, Tree, fit_tree
from .tree_export import tree_to_onnx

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
class Trained:
    examples: Examples
    fitted_rows: int
    tree: Tree
    temperature: float
    held_out: HeldOut

    @property
    def rules(self) -> list[Rule]:
        names, labels = self.examples.features, self.examples.labels
        return [
            Rule(
                tuple(Condition(names[at], above, value) for (at, above), value in bounds.items()),
                labels[leaf.counts.argmax()],
                float(softmax(leaf.logits / self.temperature).max()),
                int(leaf.counts.sum()),
            )
            for bounds, leaf in self.tree.leaves()
        ]

    def save(self, folder: Path) -> None:
        names = self.examples.features
        (folder / MODEL_FILE).write_bytes(tree_to_onnx(self.tree, len(names)))
        save_rules(folder, self.rules)
        manifest = Manifest(
            format=FORMAT,
            labels=self.examples.labels,
            output=Output(gives="logits", temperature=self.temperature),
            features=FeaturesInput(names=names),
        )
        save_manifest(folder, manifest)


def train_features(examples: Examples, max_depth: int = MAX_DEPTH) -> Trained:
    labels = len(examples.labels)
    step = math.ceil(examples.rows.size * labels / MAX_WORK)
    rows, truth = examples.rows[::step], examples.truth[::step]
    folds = list(block_folds(_groups(truth)))
    logits = np.zeros((max_depth, len(truth), labels))
    for fit, held in folds:
        tree = fit_tree(rows[fit], truth[fit], labels, max_depth)
        for depth in range(max_depth):
            logits[depth, held] = tree.cut(depth + 1).predict(rows[held])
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
        calibration_error=Outcomes(chances.max(axis=1), right, right).calibration_error(),
    )
    tree = fit_tree(rows, truth, labels, chosen + 1).cut(chosen + 1)
    return Trained(examples, len(truth), tree, temperature, held_out)


def _groups(truth: Array) -> Array:
    """One recording is cut by time alone, but a table that is sorted by label within each label."""
    is_sorted = np.count_nonzero(np.diff(truth)) < len(np.unique(truth))
    return truth if is_sorted else np.zeros_like(truth)
