"""Settings of a judge that runs in a user's own node."""

from dataclasses import dataclass

from ...settings.fields import setting
from ...settings.sensor import Field, SensorSettings
from ...vocabulary import Sense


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
