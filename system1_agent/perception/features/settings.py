"""Settings of a sensor that feeds a model with numbers from any topics."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ...settings.fields import REQUIRED, setting
from ...settings.sensor import SensorSettings, check_graph_name
from ...vocabulary import InputError, Sense

_FIELD = re.compile(r"[A-Za-z]\w*(\[\d{1,7}\])?(\.[A-Za-z]\w*(\[\d{1,7}\])?)*", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class FeatureSettings:
    field: str = setting(REQUIRED, "a number in the message, such as twist.linear.x or data[3]")
    topic: str = setting("", "where the message arrives; by default the sensor's topic")
    statistic: str = setting(
        "last",
        "what the model gets of the values in the window; change is the last less the first",
        choices=("last", "mean", "std", "min", "max", "change"),
    )
    window: float = setting(
        1.0, "the time over which the statistic is taken, in s", above=0, most=60
    )

    def __post_init__(self) -> None:
        if not _FIELD.fullmatch(self.field):
            raise InputError(
                f"field must be a path such as twist.linear.x or data[3], not {self.field[:60]!r}"
            )
        if self.topic:
            check_graph_name("topic", self.topic)


@dataclass(frozen=True, kw_only=True)
class FeaturesSettings(SensorSettings):
    topic: str = setting("", "where the features that name no topic of their own arrive")
    model: str = setting(REQUIRED, "a model's folder, relative to the robot file")
    allow_code: bool = setting(False, "whether a model's folder may run its `preprocess` Python")
    provider: str = setting("cpu", "ONNX Runtime's execution provider, such as cuda or tensorrt")
    features: Mapping[str, FeatureSettings] = setting(
        REQUIRED, "where each feature comes from, by its name in the model's manifest"
    )
    max_rate: float = setting(20.0, "the most judgments in a second", above=0, most=200)

    def __post_init__(self) -> None:
        if not self.features:
            raise InputError("features is empty: name each one that the model takes")
        if not self.model:
            raise InputError("model is empty; `system1 train features` makes one")
        for name, feature in self.features.items():
            if not (feature.topic or self.topic):
                raise InputError(f"features.{name}.topic is missing, and the sensor has no topic")
        # Messages about a silent sensor name its topic.
        object.__setattr__(self, "topic", self.topic or next(iter(self.features.values())).topic)
        super().__post_init__()
        if self.max_rate * self.timeout <= 1:
            raise InputError(f"timeout must be above {1 / self.max_rate:.2g} s at this max_rate")

    @property
    def sense(self) -> Sense:
        return Sense.LABEL
