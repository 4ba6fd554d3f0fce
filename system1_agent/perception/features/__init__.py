"""Feeds a user's model with named numbers from any topics, and says which of them decided."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ...vocabulary import (
    Problem,
    TopicSample,
)
from ..judge import Judge
from ..sensor_type import SensorType, ToReading
from .fields import features_reading, fields_by_topic
from .settings import FeaturesSettings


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
