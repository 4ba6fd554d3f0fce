"""Settings of the sensors that measure a distance or feel a touch, and of other people's judges."""

import math
from dataclasses import dataclass

from ..vocabulary import InputError, Mount, Sense
from .fields import setting
from .sensor import SensorSettings

CLIFF_PITCH = 0.2


def looks_down(mount: Mount | None) -> bool:
    """Whether a ranger on this mount watches the floor."""
    return mount is not None and math.sin(mount.pitch) >= math.sin(CLIFF_PITCH)


@dataclass(frozen=True, kw_only=True)
class RangeSettings(SensorSettings):
    frame_id: str = setting("", "where several rangers share the topic, this one's `frame_id`")
    min_range: float | None = setting(None, "m, in place of the driver's", least=0, most=100)
    max_range: float | None = setting(None, "m, in place of the driver's", above=0, most=1000)
    field_of_view: float | None = setting(
        None, "rad, in place of the driver's", above=0, most=math.pi
    )
    zero_means_clear: bool = setting(False, "for a driver that sends zero in open space")
    drop_depth: float = setting(
        0.04, "m by which the floor must fall to be a drop, when pointed down", above=0, most=1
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


@dataclass(frozen=True, kw_only=True)
class ScanSettings(SensorSettings):
    mask: tuple[float, ...] = setting(
        (),
        "pairs of angles (rad, anticlockwise from the first to the second, in the scan's frame) "
        "between which it sees the robot's own body",
        least=-math.tau,
        most=math.tau,
    )
    mask_radius: float = setting(0.0, "m within which every return is the robot's own", least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.mask) % 2:
            raise InputError("mask must hold pairs of angles, such as [2.9, -2.9]")

    @property
    def sense(self) -> Sense:
        return Sense.RANGE


@dataclass(frozen=True, kw_only=True)
class BumperSettings(SensorSettings):
    field_of_view: float = setting(
        2.0, "rad of the body that it covers, round the mount's yaw", above=0, most=math.tau
    )
    on_change: bool = setting(False, "for a driver that publishes only changes: silence is normal")

    @property
    def sense(self) -> Sense:
        return Sense.TOUCH


@dataclass(frozen=True, kw_only=True)
class ExternalSettings(SensorSettings):
    topic: str = setting("system1/judgments", "where its judgments arrive")
    hazards: bool = setting(True, "false for a judge whose labels only feed the user's rules")

    @property
    def sense(self) -> Sense:
        return Sense.RANGE if self.hazards else Sense.LABEL
