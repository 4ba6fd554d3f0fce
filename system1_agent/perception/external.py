"""A judge in a user's own node, which publishes its judgments itself."""

from __future__ import annotations

from dataclasses import dataclass

from ..settings.fields import setting
from ..settings.sensor import Field, SensorSettings
from ..vocabulary import Sense
from .sensor_type import SensorType


@dataclass(frozen=True, kw_only=True)
class ExternalSettings(SensorSettings):
    sees_like_others = False

    topic: str = setting("system1/judgments", "where its judgments arrive")
    hazards: bool = setting(True, "false for a judge whose labels only feed your own rules")

    @property
    def sense(self) -> Sense:
        return Sense.RANGE if self.hazards else Sense.LABEL

    @property
    def field(self) -> Field | None:
        return None


class ExternalType(SensorType):
    settings = ExternalSettings
    node = ""

    def make_judge(self, name: str, settings: ExternalSettings) -> None:
        return None

    def message_types(self, settings: ExternalSettings) -> list[str]:
        return ["system1_agent/msg/Judgment"]
