"""Gathers features from readings, which may each hold only some, and asks the model."""

from __future__ import annotations

import math

from ...settings.fields import suggestion
from ...vocabulary import FeaturesReading, InputError, Judgment, Status
from ..judge import Judge
from .explained_model import ExplainedModel
from .settings import FeaturesSettings
from .window import MAX_VALUES, Window


class FeaturesJudge(Judge[FeaturesSettings, FeaturesReading]):
    needs_mount = False
    has_stamps = False  # its topics need have no header, nor a clock in common

    def __init__(self, name: str, settings: FeaturesSettings) -> None:
        super().__init__(name, settings)
        self.model = self.load(settings)
        self.silences: dict[str, str] = {}  # why a feature does not arrive, where that is known

    @staticmethod
    def load(settings: FeaturesSettings) -> ExplainedModel:
        """Touches no judge, so it may run beside one. Assign the result to `model` to swap."""
        model = ExplainedModel(settings.model, settings.provider, allow_code=settings.allow_code)
        for name in model.names:
            if name not in settings.features:
                raise InputError(
                    f"model {model.folder}: it takes {name}, which is not among this sensor's "
                    f"features{suggestion(name, settings.features)}"
                )
        return model

    def forget(self) -> None:
        self._windows = {name: Window(each) for name, each in self.settings.features.items()}
        self._first_at: float | None = None
        self._due = -math.inf

    def judge(self, reading: FeaturesReading, captured: float) -> Judgment | None:
        for name, value in reading.values.items():
            if name not in self._windows:
                raise InputError(f"it has no feature {name}{suggestion(name, self._windows)}")
            self._windows[name].add(captured, value)
        if self._first_at is None:
            self._first_at = captured
        if captured < self._due:
            return None
        model, timeout = self.model, self.settings.timeout
        stalest = min(model.names, key=lambda name: self._windows[name].newest)
        since = self._windows[stalest].newest
        if captured - since > timeout:
            if captured - self._first_at <= timeout:
                return None  # its topics do not all speak at once
            raise InputError(f"{stalest}: {self.silences.get(stalest, 'it has fallen silent')}")
        period = 1 / self.settings.max_rate
        self._due = max(self._due + period, captured + period / 2)
        return self._ask(model, captured)

    def _ask(self, model: ExplainedModel, captured: float) -> Judgment:
        values = {name: self._windows[name].value() for name in model.names}
        for name, value in values.items():
            if math.isnan(value):
                raise InputError(f"{name} is NaN")
        label, confidence, is_given = model.manifest.choose(model.classify(values).tolist())
        verdict = label if is_given else f"{label} is likeliest, but under its threshold"
        full = [name for name in model.names if self._windows[name].overflows]
        warning = f"the window of {full[0]} keeps only {MAX_VALUES} values" if full else ""
        return self.judgment(
            captured,
            status=Status.OK if is_given else Status.CANNOT_TELL,
            label=label if is_given else "unsure",
            confidence=confidence,
            reason=f"{verdict}: {model.explain(captured, values, label)}",
            warning=model.warning or warning,
        )
