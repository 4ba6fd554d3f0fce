"""Reads named fields from topics of any type, which it learns from the ROS graph.

It is a process of its own, so that a user's model, or the loading of one, never delays a sonar.
"""

from __future__ import annotations

from typing import Any

from ...perception.features import fields_by_topic
from ...perception.features.settings import FeaturesSettings
from ...vocabulary import FeaturesReading
from ..base.process import run_nodes
from .model_judge_node import ModelJudgeNode


class FeaturesJudgeNode(ModelJudgeNode):
    def awaits(self, judge: Any, topic: str, why: str) -> None:
        if isinstance(judge.settings, FeaturesSettings):  # or it is a user's slow judge
            judge.silences.update(dict.fromkeys(fields_by_topic(judge.settings)[topic], why))
            # So that a sensor none of whose topics speaks still says why.
            self.judge(judge, FeaturesReading(judge.name, 0.0, {}))


if __name__ == "__main__":
    run_nodes(lambda: FeaturesJudgeNode("features_judge"))
