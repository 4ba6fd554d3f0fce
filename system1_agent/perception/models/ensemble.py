"""Several models in sub-folders of one, whose answers are joined into one.

Their log probabilities are added up. Each counts by its fitted weight, and by how confident it is.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ...vocabulary import InputError
from .manifest import load_manifest
from .model import Array, Model, Prediction

LEAST_CHANCE = 1e-3  # so that no one model can rule a label out


class Ensemble(Model):
    def __init__(self, folder: Path, provider: str = "cpu", *, allow_code: bool = False) -> None:
        self.folder, self.manifest = folder, load_manifest(folder)
        self.members = [
            Model(folder / name, provider, allow_code=allow_code) for name in self.manifest.members
        ]
        self.warning = self.members[0].warning
        self._weights = np.array(list(self.manifest.members.values()))
        features, has_cells = self.manifest.features, bool(self.manifest.output.cells)
        for member in self.members:
            check_labels(member, self.manifest.labels)
            own = member.manifest.features
            if bool(own) != bool(features) or (
                own and features and {*own.names} - {*features.names}
            ):
                raise self._fault(f"{member.folder.name} takes another input than the ensemble")
        if has_cells and not any(member.manifest.output.cells for member in self.members):
            raise self._fault("output.cells names an output that no member has")

    def predict(self, given: Array | Mapping[str, float]) -> Prediction:
        predictions = [member.predict(given) for member in self.members]
        votes = [
            vote(member, each, self.manifest.labels)
            for member, each in zip(self.members, predictions, strict=True)
        ]
        logits = self._weights @ votes
        odds = np.exp(logits - logits.max())
        # Distances and drops come from the first member that knows them.
        placed = sorted(predictions, key=lambda each: (each.cells is None, each.floor is None))[0]
        novelty = min((each.novelty for each in predictions if each.novelty), default=0.0)
        return Prediction(odds / odds.sum(), placed.floor, novelty, cells=placed.cells)


def load_model(folder: str | Path, provider: str = "cpu", *, allow_code: bool = False) -> Model:
    path = Path(folder).expanduser()
    kind = Ensemble if load_manifest(path).members else Model
    return kind(path, provider, allow_code=allow_code)


def vote(model: Model, prediction: Prediction, labels: Sequence[str]) -> Array:
    """Log probabilities in the order of `labels`, scaled down by doubt and by novelty."""
    chances = np.zeros(len(labels))
    places = [labels.index(_within(label, labels)) for label in model.manifest.labels]
    np.add.at(chances, places, prediction.probabilities)
    confidence = chances.max() / max(prediction.novelty, 1.0) ** 2
    return np.asarray(confidence * np.log(chances + LEAST_CHANCE))


def check_labels(model: Model, labels: Sequence[str]) -> None:
    if {_within(label, labels) for label in model.manifest.labels} != set(labels):
        raise InputError(
            f"model {model.folder}: its labels are {', '.join(model.manifest.labels)}, "
            f"and those of the ensemble are {', '.join(labels)}"
        )


def _within(label: str, labels: Sequence[str]) -> str:
    return "blocked" if label == "drop" and label not in labels else label
