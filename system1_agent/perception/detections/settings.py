"""Settings of an object detector, such as an OAK-D's or a YOLO node."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...settings.fields import setting
from ...settings.sensor import SensorSettings
from ...vocabulary import InputError, Sense


@dataclass(frozen=True, kw_only=True)
class ClassSettings:
    margin: float = setting(0.5, "the distance that the robot keeps from it, in m", least=0, most=3)
    speed: float = setting(0.15, "the top speed while it is near, in m/s", above=0, most=5)
    within: float = setting(1.5, "the distance up to which it is near, in m", least=0, most=20)
    ids: tuple[int, ...] = setting((), "its numbers, if the detector sends no names", least=0)


@dataclass(frozen=True, kw_only=True)
class DetectionsSettings(SensorSettings):
    noun = "detector"

    classes: Mapping[str, ClassSettings] = setting(
        {name: ClassSettings() for name in ("person", "cat", "dog")},
        "the classes that count, by name; by default person, cat and dog",
    )
    min_score: float = setting(0.5, "the least score that counts", least=0, most=1)
    timeout: float = setting(1.0, "the age at which a reading is stale, in s", least=0.15, most=60)
    width: int = setting(640, "for boxes in a picture, its width in pixels", least=1)
    height: int = setting(480, "for boxes in a picture, its height in pixels", least=1)
    field_of_view: float = setting(1.2, "its angle from left to right, in rad", above=0.1, most=3)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.classes:
            raise InputError("classes is empty: name at least one, such as person")

    @property
    def sense(self) -> Sense:
        return Sense.OBJECT
