"""Settings of a camera."""

from dataclasses import dataclass

from ...settings.fields import setting
from ...settings.sensor import SensorSettings
from ...vocabulary import InputError, Sense


@dataclass(frozen=True, kw_only=True)
class CameraSettings(SensorSettings):
    noun = "camera"

    model: str = setting(
        "", "a model's folder, relative to the robot file; empty for the shipped model"
    )
    allow_code: bool = setting(False, "whether a model's folder may run its `preprocess` Python")
    provider: str = setting("cpu", "ONNX Runtime's execution provider, such as cuda or tensorrt")
    compressed: bool | None = setting(
        None, "whether it sends CompressedImage; by default, if the topic ends in `/compressed`"
    )
    field_of_view: float = setting(
        1.4, "the angle of view from left to right, in rad", above=0.1, most=3.0
    )
    vertical_field_of_view: float | None = setting(
        None,
        "the angle from top to bottom, in rad; needed only if the driver squeezes the picture",
        above=0.1,
        most=3.0,
    )
    lens: str = setting("pinhole", "fisheye if it bends lines", choices=("pinhole", "fisheye"))
    sight: float = setting(1.2, "how far ahead it judges the floor, in m", least=0.3, most=10)
    max_rate: float = setting(
        15.0, "the most readings that are judged in a second", above=0, most=120
    )
    qos: str = setting(
        "auto",
        "the subscription's reliability; auto is best effort, and for raw data also reliable",
        choices=("auto", "best_effort", "reliable"),
    )
    floor_memory: bool = setting(True, "whether it remembers the floors that it has driven over")
    online_learning: bool | None = setting(
        None,
        "whether it stores floors and adapts the shipped model to them while the robot rests; "
        "by default, as `floor_memory`",
    )
    hazards: bool = setting(True, "false for a camera whose labels only feed your own rules")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_rate * self.timeout <= 1:
            raise InputError(
                f"timeout must be above {1 / self.max_rate:.2g} s at a max_rate of "
                f"{self.max_rate:g}, or each judgment is stale before the next"
            )

    @property
    def is_compressed(self) -> bool:
        return self.topic.endswith("/compressed") if self.compressed is None else self.compressed

    @property
    def adapts(self) -> bool:
        # Whoever switches the memory off expects no pictures of their floors on the disk.
        is_wanted = self.floor_memory if self.online_learning is None else self.online_learning
        return is_wanted and not self.model

    @property
    def keeps_floors(self) -> bool:
        return self.floor_memory or self.adapts

    @property
    def sense(self) -> Sense:
        return Sense.VISION if self.hazards else Sense.LABEL
