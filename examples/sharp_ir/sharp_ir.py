"""A sensor type for an analogue infrared ranger, whose driver publishes a voltage."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from system1_agent.perception.ranger.judge import RangeJudge
from system1_agent.perception.ranger.settings import RangeSettings
from system1_agent.perception.sensor_type import SensorType
from system1_agent.settings.fields import setting
from system1_agent.vocabulary import Judgment, RangeReading, Reading

NEAREST, FARTHEST, BEAM = 0.1, 0.8, 0.1  # m, m and rad


@dataclass(frozen=True, kw_only=True)
class SharpSettings(RangeSettings):
    noun = "infrared ranger"

    gain: float = setting(0.27, "the distance in m at which it gives one volt", above=0)


@dataclass(frozen=True)
class VoltageReading(Reading):
    volts: float


class SharpJudge(RangeJudge):
    has_stamps = False  # a Float32 has no header

    def judge(self, reading: Any, captured: float) -> Judgment | None:
        distance = self.settings.gain / reading.volts if reading.volts else math.inf
        return super().judge(
            RangeReading(self.name, reading.stamp, distance, NEAREST, FARTHEST, BEAM), captured
        )


class SharpType(SensorType):
    settings, judge = SharpSettings, SharpJudge
    messages: ClassVar = {"std_msgs/msg/Float32": lambda name, m: VoltageReading(name, 0.0, m.data)}
    topic_word = "sharp"  # so that `system1 init` takes no other Float32 for one

    def sight(self, settings: SharpSettings, message: Any) -> float:
        return FARTHEST
