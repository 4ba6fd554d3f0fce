"""Sonars, infrared and time-of-flight rangers, whether they face out or point down."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from ...vocabulary import (
    Mount,
    Problem,
    RangeReading,
    TopicSample,
    seconds,
)
from ..message_fields import field_value
from ..sensor_type import IN_METRES, SensorType
from .judge import USUAL_MAX_RANGE, RangeJudge
from .settings import RangeSettings, looks_down

FARTHEST_ECHO = 15.0  # m that a small robot's ranger could report
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}


def range_reading(name: str, m: Any) -> RangeReading:
    stamp = seconds(m.header.stamp)
    return RangeReading(name, stamp, m.range, m.min_range, m.max_range, m.field_of_view)


class RangerType(SensorType):
    settings, judge = RangeSettings, RangeJudge
    messages: ClassVar = {"sensor_msgs/msg/Range": range_reading}
    shares_frames = needs_own_frame = True
    simulated = "system1_agent.sim.robot.sensors:simulated_ranger"

    def reading_of(self, name: str, settings: RangeSettings, value: float) -> RangeReading:
        return RangeReading(name, 0.0, value * _METRES[settings.unit], 0.0, 0.0, 0.0)

    def queue_depth(self, settings: RangeSettings) -> int:
        return 30 if settings.frame_id else 5

    def guess_mount(self, words: set[str], radius: float) -> Mount:
        pitch = math.pi / 2 if "cliff" in words else 0.0
        return replace(super().guess_mount(words, radius), pitch=pitch)

    def needs_height(self, mount: Mount) -> bool:
        return looks_down(mount)

    def problems(
        self, name: str, settings: RangeSettings, topics: Mapping[str, TopicSample]
    ) -> Iterator[Problem]:
        topic = topics[settings.topic]
        if settings.value:
            farthest = field_value(topic.first, settings.value) * _METRES[settings.unit]
            if FARTHEST_ECHO < farthest < math.inf:
                yield Problem(name, f"it reads {farthest:.0f} m", "set its unit to cm or mm")
            return
        echoes = [m.range for _, m in topic.messages if 0 < m.range < math.inf]
        # One large value, over and over, is how some drivers say that there is no echo.
        is_real = len(set(echoes)) > 1 or (echoes and echoes[0] < topic.first.max_range)
        usual = statistics.median(echoes) if is_real else 0.0
        if usual > FARTHEST_ECHO and min(echoes) > FARTHEST_ECHO / 3:
            yield Problem(name, f"it reads {usual:.0f}, which looks like cm or mm", IN_METRES)
        width = topic.first.field_of_view
        if math.pi < width <= 180 and not settings.field_of_view:
            symptom = f"its field_of_view is {width:g}, which looks like degrees"
            yield Problem(name, symptom, f"set field_of_view: {math.radians(width):.2f}")

    def sight(self, settings: RangeSettings, message: Any) -> float:
        given = settings.max_range or getattr(message, "max_range", 0.0)
        return float(given) if 0 < given < math.inf else USUAL_MAX_RANGE
