"""A decision tree as readable rules. They lie beside its ONNX file, and only explain it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...vocabulary import InputError

FORMAT = 1
RULES_FILE = "rules.json"


class Condition(NamedTuple):
    feature: str
    is_above: bool
    threshold: float

    def holds(self, value: float) -> bool:
        return (value > self.threshold) == self.is_above

    @property
    def comparison(self) -> str:
        return f"{'>' if self.is_above else '<='} {self.threshold:.8g}"

    def __str__(self) -> str:
        return f"{self.feature} {self.comparison}"


class TreeRule(NamedTuple):
    conditions: tuple[Condition, ...]
    label: str
    confidence: float
    rows: int  # that it was fitted on

    def holds(self, values: Mapping[str, float]) -> bool:
        return all(condition.holds(values[condition.feature]) for condition in self.conditions)

    def __str__(self) -> str:
        when = f"if {' and '.join(map(str, self.conditions))}" if self.conditions else "always"
        return f"{when}: {self.label} (confidence {self.confidence:.2f}, {self.rows} rows)"


def save_rules(folder: Path, rules: Iterable[TreeRule]) -> None:
    data = {"format": FORMAT, "rules": [rule._asdict() for rule in rules]}
    (folder / RULES_FILE).write_text(json.dumps(data), encoding="utf-8")


def load_rules(folder: Path, features: Sequence[str]) -> list[TreeRule]:
    """Empty for a model that has none."""
    file = folder / RULES_FILE
    if not file.exists():
        return []
    try:
        data = json.loads(file.read_bytes())
        rules = [_rule(**rule) for rule in data["rules"]] if data["format"] == FORMAT else None
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        rules = None
    if rules is None or any(c.feature not in features for rule in rules for c in rule.conditions):
        raise InputError(f"{file} does not hold this model's rules in format {FORMAT}; delete it")
    return rules


def _rule(
    conditions: list[tuple[str, bool, float]], label: str, confidence: float, rows: int
) -> TreeRule:
    typed = (Condition(str(name), bool(above), float(at)) for name, above, at in conditions)
    return TreeRule(tuple(typed), label, confidence, rows)
