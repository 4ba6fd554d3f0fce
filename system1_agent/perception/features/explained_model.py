"""A model of features that can say which of them decided."""

from collections.abc import Mapping

import numpy as np

from ...vocabulary import InputError
from ..models.ensemble import load_model
from .rules import load_rules

MOST_NAMED = 3
LEAST_EFFECT = 0.01


class ExplainedModel:
    def __init__(self, folder: str, provider: str, *, allow_code: bool = False) -> None:
        model = load_model(folder, provider, allow_code=allow_code)
        self.folder, self.manifest, self.warning = model.folder, model.manifest, model.warning
        self.classify = model.classify
        if (features := self.manifest.features) is None:
            raise InputError(f"model {self.folder}: it takes a camera's pictures, not features")
        self.names = features.names
        means = np.broadcast_to(features.mean, len(self.names)).tolist()
        self._means = dict(zip(self.names, means, strict=True))
        self._rules = load_rules(self.folder, self.names)
        self._deciding: list[str] = []
        self._explained = ("", 0.0)

    def explain(self, time: float, values: Mapping[str, float], label: str) -> str:
        rule = next((r for r in self._rules if r.label == label and r.holds(values)), None)
        if rule and rule.conditions:
            met = (f"{c.feature} {values[c.feature]:.4g} {c.comparison}" for c in rule.conditions)
            return ", ".join(met)
        # This costs a run for each feature, so it is done for a new label and once a second.
        if label != self._explained[0] or not 0 <= time - self._explained[1] < 1:
            self._deciding, self._explained = self._most_missed(values, label), (label, time)
        named = ", ".join(f"{name} is {values[name]:.4g}" for name in self._deciding)
        return named or "no one feature decides"

    def _most_missed(self, values: Mapping[str, float], label: str) -> list[str]:
        """The features whose mean, put in their place, changes the label's probability most."""
        index = self.manifest.labels.index(label)
        chance = self.classify(values)[index]
        effects = {
            name: chance - self.classify({**values, name: mean})[index]
            for name, mean in self._means.items()
        }
        ranked = sorted(effects, key=lambda name: -effects[name])[:MOST_NAMED]
        return [name for name in ranked if effects[name] >= LEAST_EFFECT]
