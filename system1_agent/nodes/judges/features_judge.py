"""Reads named fields from topics of any type, which it learns from the ROS graph.

It is a process of its own, so that a user's model, or the loading of one, never delays a sonar.
"""

from __future__ import annotations

from functools import partial
from typing import Any

from ...perception.features.fields import features_reading, fields_by_topic
from ...perception.sensor_type import type_of
from ...vocabulary import FeaturesReading, InputError
from ..base.message_types import message_type
from ..base.process import run_nodes
from .model_judge_node import ModelJudgeNode

DISCOVERY_PERIOD = 0.3


class FeaturesJudgeNode(ModelJudgeNode):
    def __init__(self) -> None:
        super().__init__("features_judge")
        self._unconnected: dict[tuple[str, str], dict[str, str]] = {}  # fields, by feature
        for sensor, judge in self.judges.items():
            if type_of(judge.settings).messages:  # a slow judge from a user's package
                self.connect(sensor)
            for topic, fields in fields_by_topic(judge.settings).items():
                self._unconnected[sensor, topic] = fields
        self._discovery = self.every(DISCOVERY_PERIOD, self._discover)

    def _discover(self) -> None:
        for (sensor, topic), fields in list(self._unconnected.items()):
            judge: Any = self.judges[sensor]
            try:
                kind = self._message_type(topic)
            except InputError as error:
                judge.silences.update(dict.fromkeys(fields, str(error)))
                # So that a sensor none of whose topics speaks still says why.
                self.judge(judge, FeaturesReading(sensor, 0.0, {}))
                continue
            judge.silences.update(dict.fromkeys(fields, f"nothing arrives on {topic}"))
            convert = partial(features_reading, fields, judge.silences)
            self.connect_topic(sensor, topic, kind, convert)
            del self._unconnected[sensor, topic]
        if not self._unconnected:
            self._discovery.cancel()

    def _message_type(self, topic: str) -> type:
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name(topic))
        if not publishers:
            raise InputError(f"nothing publishes {topic}")
        name = publishers[0].topic_type
        if (found := message_type(name)) is None:
            raise InputError(f"{topic} is a {name}, which is not installed here")
        return found


if __name__ == "__main__":
    run_nodes(FeaturesJudgeNode)
