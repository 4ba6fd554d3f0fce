"""Settings of a camera."""

from dataclasses import dataclass

from ..vocabulary import Sense
from .fields import setting
from .sensor import SensorSettings


@dataclass(frozen=True, kw_only=True)
class CameraSettings(SensorSettings):
    model: str = setting("", "a model's folder, relative to the robot file; empty for the shipped")
    compressed: bool | None = setting(
        None, "whether it sends CompressedImage; by default, if the topic ends in `/compressed`"
    )
    field_of_view: float = setting(1.4, "rad, from left to right", above=0.1, most=3.0)
    max_rate: float = setting(15.0, "frames judged a second, at most", above=0, most=120)
    hazards: bool = setting(True, "false for a camera whose labels only feed the user's rules")

    @property
    def is_compressed(self) -> bool:
        return self.topic.endswith("/compressed") if self.compressed is None else self.compressed

    @property
    def sense(self) -> Sense:
        return Sense.VISION if self.hazards else Sense.LABEL
