"""Bumper switches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from ...vocabulary import (
    BumperReading,
    Entry,
    TopicSample,
)
from ..sensor_type import SensorType
from .judge import BumperJudge
from .settings import BumperSettings

FEW_MESSAGES = 5


def bumper_reading(name: str, m: Any) -> BumperReading:
    return BumperReading(name, 0.0, bool(m.data))


class BumperType(SensorType):
    settings = BumperSettings
    messages: ClassVar = {"std_msgs/msg/Bool": bumper_reading}
    topic_word = "bump"
    shares_frames = may_be_silent = True
    simulated = "system1_agent.sim.robot.unrendered:SimulatedBumper"

    def make_judge(self, name: str, settings: BumperSettings) -> BumperJudge:
        return BumperJudge(name, settings)

    def reading_of(self, name: str, settings: BumperSettings, value: float) -> BumperReading:
        return BumperReading(name, 0.0, bool(value))

    def draft(self, topic: TopicSample, companions: Sequence[TopicSample]) -> Iterator[Entry]:
        if len(topic.messages) < FEW_MESSAGES:
            yield Entry("on_change", True, "it was all but silent", True)
