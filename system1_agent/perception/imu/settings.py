"""Settings of an IMU."""

from dataclasses import dataclass

from ...settings.fields import setting
from ...settings.sensor import SensorSettings
from ...vocabulary import Sense


@dataclass(frozen=True, kw_only=True)
class ImuSettings(SensorSettings):
    noun = "imu"

    max_tilt: float = setting(0.35, "the tilt at which the robot stops, in rad", above=0, most=1.5)
    sensitivity: float = setting(
        1.0,
        "a factor by which the limits for impacts are divided; lower it for fewer impacts",
        least=0.1,
        most=3,
    )
    acceleration_unit: str = setting("m/s2", "the unit of its accelerations", choices=("m/s2", "g"))
    rate_unit: str = setting("rad/s", "the unit of its turn rates", choices=("rad/s", "deg/s"))

    @property
    def sense(self) -> Sense:
        return Sense.MOTION
