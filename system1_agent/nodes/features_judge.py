"""Reads named fields from topics of any type, which it learns from the ROS graph.

It is a process of its own, so that a user's model, or the loading of one, never delays a sonar.
"""

from __future__ import annotations

import importlib
import re
from functools import partial
from typing import Any

from ..settings.features import FeaturesSettings
from ..settings.fields import suggestion
from ..vocabulary import FeaturesReading, InputError
from .agent_node import run_nodes
from .model_judge_node import ModelJudgeNode

DISCOVERY_PERIOD = 0.3


class FeaturesJudgeNode(ModelJudgeNode):
    def __init__(self) -> None:
        super().__init__("features_judge", "features")
        self._unconnected: dict[tuple[str, str], dict[str, str]] = {}  # fields, by feature
        for sensor, judge in self.judges.items():
            settings: FeaturesSettings = judge.settings
            for name, feature in settings.features.items():
                topic = feature.topic or settings.topic
                self._unconnected.setdefault((sensor, topic), {})[name] = feature.field
        self._discovery = self.every(DISCOVERY_PERIOD, self._discover)

    def _discover(self) -> None:
        for (sensor, topic), fields in list(self._unconnected.items()):
            judge: Any = self.judges[sensor]
            try:
                kind = self._type_of(topic)
            except InputError as error:
                judge.silences.update(dict.fromkeys(fields, str(error)))
                # So that a sensor none of whose topics speaks still says why.
                self.publish(judge.take(self.now(), FeaturesReading(sensor, 0.0, {})))
                continue
            judge.silences.update(dict.fromkeys(fields, f"nothing arrives on {topic}"))
            self.connect(sensor, kind, partial(_reading, fields, judge.silences), topic=topic)
            del self._unconnected[sensor, topic]
        if not self._unconnected:
            self._discovery.cancel()

    def _type_of(self, topic: str) -> type:
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name(topic))
        if not publishers:
            raise InputError(f"nothing publishes {topic}")
        name = publishers[0].topic_type
        module, _, kind = name.rpartition("/")
        try:
            found: type = getattr(importlib.import_module(module.replace("/", ".")), kind)
        except (ImportError, AttributeError, ValueError):
            raise InputError(f"{topic} is a {name}, which is not installed here") from None
        return found


def _reading(
    fields: dict[str, str], silences: dict[str, str], sensor: str, message: Any
) -> FeaturesReading:
    values = {}
    for name, field in fields.items():
        try:
            values[name] = field_value(message, field)
            silences.pop(name, None)
        except InputError as error:
            silences[name] = str(error)
    return FeaturesReading(sensor, 0.0, values)


def field_value(message: Any, field: str) -> float:
    value, kind = message, type(message).__name__
    for step in re.findall(r"\w+", field):
        known: dict[str, str] = getattr(value, "get_fields_and_field_types", dict)()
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


if __name__ == "__main__":
    run_nodes(FeaturesJudgeNode)
