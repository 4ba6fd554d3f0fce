"""Settings of the hazard reports of an iRobot Create 3, which is a TurtleBot 4's base."""

from dataclasses import dataclass

from ...settings.fields import setting
from ...settings.sensor import Field, SensorSettings
from ...vocabulary import Sense


@dataclass(frozen=True, kw_only=True)
class Create3Settings(SensorSettings):
    feels_drops = True

    topic: str = setting("hazard_detection", "where its reports arrive")

    @property
    def sense(self) -> Sense:
        return Sense.TOUCH

    @property
    def field(self) -> Field | None:
        return [(0.0, 1.0)]
