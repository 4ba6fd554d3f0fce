"""Settings of a lidar."""

import math
from dataclasses import dataclass

from ...settings.fields import setting
from ...settings.sensor import Field, SensorSettings
from ...vocabulary import InputError, Sense


@dataclass(frozen=True, kw_only=True)
class ScanSettings(SensorSettings):
    noun = "lidar"
    sees_motion = is_precise = uses_light = True

    mask: tuple[float, ...] = setting(
        (),
        "pairs of angles (rad, anticlockwise from the first to the second, in the scan's frame) "
        "between which it sees the robot's own body",
        least=-math.tau,
        most=math.tau,
    )
    mask_radius: float = setting(
        0.0, "the distance within which every return is from the robot itself, in m", least=0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.mask) % 2:
            raise InputError("mask must hold pairs of angles, such as [2.9, -2.9]")

    @property
    def sense(self) -> Sense:
        return Sense.RANGE

    @property
    def field(self) -> Field | None:
        return None
