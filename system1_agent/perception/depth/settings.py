"""Settings of the sensors that measure points in three dimensions."""

from dataclasses import dataclass

from ...settings.fields import setting
from ...settings.sensor import Field, SensorSettings, check_graph_name
from ...vocabulary import InputError, Sense


@dataclass(frozen=True, kw_only=True)
class PointsSettings(SensorSettings):
    sees_motion = uses_light = True

    sight: float = setting(2.5, "how far ahead it judges, in m", least=0.3, most=6)
    drop_depth: float = setting(
        0.04, "how far the floor must fall to be a drop, in m", above=0, most=1
    )
    max_rate: float = setting(
        15.0, "the most readings that are judged in a second", above=0, most=120
    )
    qos: str = setting(
        "auto",
        "the subscription's reliability; auto is best effort, and for raw data also reliable",
        choices=("auto", "best_effort", "reliable"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_rate * self.timeout <= 1:
            raise InputError(f"timeout must be above {1 / self.max_rate:.2g} s at this max_rate")

    @property
    def sense(self) -> Sense:
        return Sense.DEPTH


@dataclass(frozen=True, kw_only=True)
class DepthSettings(PointsSettings):
    noun = "depth camera"

    camera_info: str = setting("", "the topic that gives its lens; by default the one beside it")
    field_of_view: float = setting(
        1.2,
        "the angle of view from left to right in rad, until camera_info comes",
        above=0.1,
        most=3,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.camera_info:
            check_graph_name("camera_info", self.camera_info)

    @property
    def is_compressed(self) -> bool:
        return self.topic.endswith("/compressedDepth")


@dataclass(frozen=True, kw_only=True)
class CloudSettings(PointsSettings):
    noun = "cloud"

    mask_radius: float = setting(
        0.0, "the distance within which every point is of the robot itself, in m", least=0
    )

    @property
    def field(self) -> Field | None:
        return None
