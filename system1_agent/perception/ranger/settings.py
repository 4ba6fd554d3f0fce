"""Settings of a sonar, an infrared or a time-of-flight ranger."""

import cmath
import math
from dataclasses import dataclass

from ...settings.fields import setting
from ...settings.sensor import Field, SensorSettings
from ...vocabulary import InputError, Mount, Sense

CLIFF_PITCH = 0.2


def looks_down(mount: Mount | None) -> bool:
    """Whether a ranger on this mount watches the floor."""
    return mount is not None and math.sin(mount.pitch) >= math.sin(CLIFF_PITCH)


@dataclass(frozen=True, kw_only=True)
class RangeSettings(SensorSettings):
    noun = "sonar"  # most are, and a name such as front_ir can say otherwise
    has_false_echoes = True

    frame_id: str = setting("", "where several rangers share the topic, this one's `frame_id`")
    value: str = setting("", "for a message that is no Range, its field, such as `data[1]`")
    unit: str = setting("m", "the unit of that field", choices=("m", "cm", "mm"))
    min_range: float | None = setting(
        None, "the least range in m, in place of the driver's", least=0, most=100
    )
    max_range: float | None = setting(
        None, "the greatest range in m, in place of the driver's", above=0, most=1000
    )
    field_of_view: float | None = setting(
        None, "the cone's width in rad, in place of the driver's", above=0, most=math.pi
    )
    zero_means_clear: bool = setting(False, "true for a driver that sends zero in open space")
    nan_means_clear: bool = setting(False, "true for a driver that sends NaN in open space")
    drop_depth: float = setting(
        0.04, "for a cliff sensor, how far the floor must fall to be a drop, in m", above=0, most=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mount and looks_down(self.mount) and self.mount.z <= 0:
            raise InputError("mount.z must give the height above the floor, since it looks down")
        if self.min_range and self.max_range and self.min_range > self.max_range:
            raise InputError("min_range must not be above max_range")

    @property
    def sense(self) -> Sense:
        return Sense.FLOOR if looks_down(self.mount) else Sense.RANGE

    @property
    def field(self) -> Field | None:
        mount = self.mount
        if mount is None or not looks_down(mount):
            return super().field
        reach = cmath.rect(mount.z / math.tan(mount.pitch), mount.yaw)
        return [(cmath.phase(complex(mount.x, mount.y) + reach), 0.0)]
