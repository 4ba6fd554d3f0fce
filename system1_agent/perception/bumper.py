"""Bumper switches."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ..settings.fields import setting
from ..settings.sensor import USUAL_WIDTH, Field, SensorSettings
from ..vocabulary import BumperReading, Entry, Finding, Judgment, Mount, Sector, Sense, TopicSample
from .judge import Judge
from .sensor_type import SensorType

FEW_MESSAGES = 5


@dataclass(frozen=True, kw_only=True)
class BumperSettings(SensorSettings):
    noun = "bumper"

    field_of_view: float = setting(
        2.0,
        "the angle of the body that it covers, round the mount's yaw, in rad",
        above=0,
        most=math.tau,
    )
    value: str = setting("", "for a message that is no Bool, its field, which is 0 while free")
    on_change: bool = setting(
        False, "true for a driver that publishes only changes, so that silence is no fault"
    )

    @property
    def sense(self) -> Sense:
        return Sense.TOUCH

    @property
    def field(self) -> Field | None:
        return super().field or [(0.0, USUAL_WIDTH)]


class BumperJudge(Judge[BumperSettings, BumperReading]):
    """Its sector has no distance: the arbiter, which knows the footprint, puts it on the rim."""

    # A Bool has no frame to look up, and a bumper without a mount is the front one.
    needs_mount = has_stamps = False

    def forget(self) -> None:
        self.is_pressed = False

    def idle(self, now: float) -> Judgment | None:
        if not self.settings.on_change:
            return None
        return self.take(now, BumperReading(self.name, 0.0, self.is_pressed))

    def judge(self, reading: BumperReading, captured: float) -> Judgment:
        self.is_pressed = reading.pressed
        finding = Finding.OBSTACLE if reading.pressed else Finding.FREE
        label = "pressed" if reading.pressed else "free"
        sector = Sector(finding, (self.mount or Mount()).yaw, self.settings.field_of_view, 0.0)
        return self.judgment(captured, label=label, reason=label, sectors=(sector,), x=0.0, y=0.0)


def bumper_reading(name: str, m: Any) -> BumperReading:
    return BumperReading(name, 0.0, bool(m.data))


class BumperType(SensorType):
    settings, judge = BumperSettings, BumperJudge
    messages: ClassVar = {"std_msgs/msg/Bool": bumper_reading}
    topic_word = "bump"
    shares_frames = may_be_silent = True
    simulated = "system1_agent.sim.robot.unrendered:SimulatedBumper"

    def reading_of(self, name: str, settings: BumperSettings, value: float) -> BumperReading:
        return BumperReading(name, 0.0, bool(value))

    def draft(self, topic: TopicSample, companions: Sequence[TopicSample]) -> Iterator[Entry]:
        if len(topic.messages) < FEW_MESSAGES:
            yield Entry("on_change", True, "it was all but silent", True)
