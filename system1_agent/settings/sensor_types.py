"""The word after `type:`, and the settings that go with it."""

from .camera import CameraSettings
from .features import FeaturesSettings
from .imu import ImuSettings
from .rangers import BumperSettings, ExternalSettings, RangeSettings, ScanSettings
from .sensor import SensorSettings

SENSOR_TYPES: dict[str, type[SensorSettings]] = {
    "range": RangeSettings,
    "scan": ScanSettings,
    "camera": CameraSettings,
    "imu": ImuSettings,
    "bumper": BumperSettings,
    "features": FeaturesSettings,
    "external": ExternalSettings,
}
