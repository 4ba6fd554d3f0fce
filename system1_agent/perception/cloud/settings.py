"""Settings of a sensor that sends point clouds."""

from dataclasses import dataclass

from ...settings.fields import setting
from ...settings.sensor import Field
from ..depth.settings import PointsSettings


@dataclass(frozen=True, kw_only=True)
class CloudSettings(PointsSettings):
    noun = "cloud"

    mask_radius: float = setting(
        0.0, "the distance within which every point is of the robot itself, in m", least=0
    )

    @property
    def field(self) -> Field | None:
        return None
