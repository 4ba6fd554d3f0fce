"""Feeds a user's model with named numbers from any topics, and says which of them decided."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ...vocabulary import FeaturesReading, InputError, Problem, TopicSample
from ..judge import Judge
from ..message_fields import field_value
from ..sensor_type import SensorType, ToReading
from .settings import FeaturesSettings


def fields_by_topic(sensor: FeaturesSettings) -> dict[str, dict[str, str]]:
    """For each topic, the field that each feature is read from."""
    topics: dict[str, dict[str, str]] = {}
    for name, feature in sensor.features.items():
        topics.setdefault(feature.topic or sensor.topic, {})[name] = feature.field
    return topics


def features_reading(
    fields: dict[str, str], silences: dict[str, str], sensor: str, message: Any
) -> FeaturesReading:
    """Notes in `silences` why a feature could not be read."""
    values = {}
    for name, field in fields.items():
        try:
            values[name] = field_value(message, field)
            silences.pop(name, None)
        except InputError as error:
            silences[name] = str(error)
    return FeaturesReading(sensor, 0.0, values)


class FeaturesType(SensorType):
    settings = FeaturesSettings
    node = "features_judge"

    def make_judge(self, name: str, settings: FeaturesSettings) -> Judge[Any, Any]:
        from .judge import FeaturesJudge  # late, since the arbiter has no ONNX Runtime

        return FeaturesJudge(name, settings)

    def topics(self, settings: FeaturesSettings) -> list[str]:
        return list(fields_by_topic(settings))

    def converter(self, judge: Any, topic: str, message_type: str) -> ToReading:
        return partial(features_reading, fields_by_topic(judge.settings)[topic], judge.silences)

    def problems(
        self, name: str, settings: FeaturesSettings, topics: Mapping[str, TopicSample]
    ) -> Iterator[Problem]:
        silences: dict[str, str] = {}
        for topic, fields in fields_by_topic(settings).items():
            features_reading(fields, silences, name, topics[topic].first)
        for feature, why in silences.items():
            yield Problem(name, why, f"correct the field of its feature {feature}")
