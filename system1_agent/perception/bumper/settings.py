"""Settings of a bumper."""

import math
from dataclasses import dataclass

from ...settings.fields import setting
from ...settings.sensor import USUAL_WIDTH, Field, SensorSettings
from ...vocabulary import Sense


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
