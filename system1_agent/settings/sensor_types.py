"""The words that may follow `type:`, and where the record of each is.

A record is a `perception.sensor_type.SensorType`. It is named here and not imported, in the same
way as a user's package names its own, so that settings need not know any sensor.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any

from ..vocabulary import InputError
from .sensor import SensorSettings

ENTRY_POINTS = "system1_agent.sensors"
BUILT_IN = {
    "range": "system1_agent.perception.ranger:RangerType",
    "scan": "system1_agent.perception.lidar:LidarType",
    "camera": "system1_agent.perception.camera:CameraType",
    "depth": "system1_agent.perception.depth:DepthType",
    "cloud": "system1_agent.perception.cloud:CloudType",
    "detections": "system1_agent.perception.detections:DetectionsType",
    "create3": "system1_agent.perception.create3:Create3Type",
    "imu": "system1_agent.perception.imu:ImuType",
    "bumper": "system1_agent.perception.bumper:BumperType",
    "features": "system1_agent.perception.features:FeaturesType",
    "external": "system1_agent.perception.external:ExternalType",
}


@cache
def load_record(name: str) -> Any:
    target = BUILT_IN.get(name) or _installed()[name]
    try:
        record = resolve_name(target)()
        if not issubclass(record.settings, SensorSettings):
            raise TypeError("its `settings` is no subclass of SensorSettings")
    except Exception as error:  # a user's module can raise anything
        raise InputError(
            f"the sensor type {name} cannot be loaded from {target}: {error}"
        ) from None
    return record


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points  # slow to import, and most robots never need it

    return {entry.name.lower(): entry.value for entry in entry_points(group=ENTRY_POINTS)}


class _SettingsByType(Mapping[str, type[SensorSettings]]):
    def __contains__(self, name: object) -> bool:
        return name in BUILT_IN or name in _installed()

    def __getitem__(self, name: str) -> type[SensorSettings]:
        settings: type[SensorSettings] = load_record(name).settings
        return settings

    def __iter__(self) -> Iterator[str]:
        return iter(BUILT_IN | _installed())

    def __len__(self) -> int:
        return len(BUILT_IN | _installed())


SENSOR_TYPES = _SettingsByType()
