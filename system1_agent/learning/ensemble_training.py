"""Fits the weights with which several models' answers are joined."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from ..perception.models.ensemble import check_labels, vote
from ..perception.models.manifest import MAX_MEMBERS, FeaturesInput, Manifest, Output, save_manifest
from ..perception.models.model import Model
from ..settings.fields import suggestion
from ..vocabulary import InputError
from .calibration import Array, softmax
from .holdout import balanced_accuracy, block_folds

LEAST_EXAMPLES = 5  # of each label: one for each block
PRIOR = 2.0  # how many examples it takes to move the weights from being equal

Example = tuple[Array | Mapping[str, float], str]  # what a model is given, and the true label


@dataclass(frozen=True)
class TrainedEnsemble:
    examples: int
    weights: list[float]
    members: list[float]  # the balanced accuracy of each
    whole: float  # the same, with each block of examples held out of the fit


def train_ensemble(
    models: Sequence[Model], examples: Iterable[Example], folder: Path
) -> TrainedEnsemble:
    """The examples are in time order, and no member has been fitted to them."""
    if not 2 <= len(models) <= MAX_MEMBERS:
        raise InputError(f"an ensemble takes 2 to {MAX_MEMBERS} models")
    labels = models[0].manifest.labels
    if "blocked" in labels:
        labels = tuple(label for label in labels if label != "drop")
    for model in models:
        check_labels(model, labels)
    numbers = {label.casefold(): number for number, label in enumerate(labels)}
    numbers.setdefault("drop", numbers.get("blocked", -1))
    rows, answers = [], []
    for given, label in examples:
        if numbers.get(label.casefold(), -1) < 0:
            raise InputError(f"the models have no label {label}{suggestion(label, labels)}")
        rows.append([vote(model, model.predict(given), labels) for model in models])
        answers.append(numbers[label.casefold()])
    votes: Array = np.array(rows)
    truth = np.array(answers, int)
    counts = np.bincount(truth, minlength=len(labels))
    if counts.min() < LEAST_EXAMPLES:
        raise InputError(
            f"{labels[counts.argmin()]} has {counts.min()} examples that no member was trained "
            f"on, and needs {LEAST_EXAMPLES}"
        )
    said = np.zeros_like(truth)
    for fit, held in block_folds(truth):
        said[held] = (_fit_weights(votes[fit], truth[fit]) @ votes[held]).argmax(1)
    weights = _fit_weights(votes, truth).round(3).tolist()
    _save(models, labels, weights, folder)
    members = [balanced_accuracy(truth, each) for each in votes.argmax(2).T]
    return TrainedEnsemble(len(truth), weights, members, balanced_accuracy(truth, said))


def _fit_weights(votes: Array, truth: Array) -> Array:
    """None is negative: a model that is worse than chance is ignored, and not turned round."""
    counts, equal = np.bincount(truth), np.full(votes.shape[1], 1 / votes.shape[1])
    share = len(truth) / len(counts) / counts[truth]

    def loss(weights: Array) -> float:
        right = softmax(weights @ votes)[np.arange(len(truth)), truth]
        return float(PRIOR * np.square(weights - equal).sum() - share @ np.log(right + 1e-12))

    return np.asarray(minimize(loss, equal, bounds=[(0, None)] * len(equal)).x)


def _save(
    models: Sequence[Model], labels: tuple[str, ...], weights: list[float], folder: Path
) -> None:
    names = [
        re.sub(r"\W", "_", f"member{number}_{model.folder.resolve().name}", flags=re.ASCII)
        for number, model in enumerate(models, 1)
    ]
    for name, model in zip(names, models, strict=True):
        shutil.copytree(model.folder, folder / name, ignore=shutil.ignore_patterns(".*", "*.npz"))
    manifests = [model.manifest for model in models]
    lead = min(manifests, key=lambda each: (not each.output.cells, not each.output.floor))
    has_classifier = any(m.output.label_corrects_floor or not m.output.floor for m in manifests)
    output = Output(
        gives="probabilities",
        floor=lead.output.floor,
        cells=lead.output.cells,
        label_corrects_floor=has_classifier and bool(lead.output.floor),
    )
    whole = Manifest(
        format=lead.format,
        labels=labels,
        output=output,
        picture=lead.picture,
        features=_all_features(manifests),
        members=dict(zip(names, weights, strict=True)),
    )
    save_manifest(folder, whole)


def _all_features(manifests: Sequence[Manifest]) -> FeaturesInput | None:
    means: dict[str, float] = {}
    for features in filter(None, (each.features for each in manifests)):
        own = np.broadcast_to(features.mean, len(features.names)).tolist()
        means.update(zip(features.names, own, strict=True))
    return FeaturesInput(names=tuple(means), mean=tuple(means.values())) if means else None
