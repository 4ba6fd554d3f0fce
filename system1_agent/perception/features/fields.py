"""Reads a feature out of a message of any type, by the path of its field."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Collection
from typing import Any

from ...settings.fields import suggestion
from ...settings.sensor import SensorSettings
from ...vocabulary import FeaturesReading, InputError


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


def field_value(message: Any, field: str) -> float:
    value, kind = message, type(message).__name__.rpartition("__")[2]
    for step in re.findall(r"\w+", field):
        known = _fields_of(value)
        if step in known:
            value = getattr(value, step)
        elif not step.isdigit():
            raise InputError(
                f"{kind} has no field {field}{suggestion(step, known) if known else ''}"
            )
        elif hasattr(value, "__len__") and int(step) < len(value):
            value = value[int(step)]
        else:
            raise InputError(f"this {kind} has no item {field}")
    if not hasattr(value, "__float__") or hasattr(value, "__len__"):
        raise InputError(f"{field} of {kind} is not a single number")
    return float(value)


def _fields_of(value: Any) -> Collection[str]:
    if dataclasses.is_dataclass(value):  # from a bag
        return value.__dataclass_fields__
    fields: Collection[str] = getattr(value, "get_fields_and_field_types", dict)()
    return fields
