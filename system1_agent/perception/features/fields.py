"""Reads the features out of the messages of their topics."""

from __future__ import annotations

from typing import Any

from ...settings.sensor import SensorSettings
from ...vocabulary import FeaturesReading, InputError
from ..message_fields import field_value


def fields_by_topic(sensor: SensorSettings) -> dict[str, dict[str, str]]:
    """Of a features sensor: for each topic, the field that each feature is read from."""
    topics: dict[str, dict[str, str]] = {}
    for name, feature in getattr(sensor, "features", {}).items():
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
