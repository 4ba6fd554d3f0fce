"""Which judge a sensor gets."""

from typing import Any

from ..settings.camera import CameraSettings
from ..settings.features import FeaturesSettings
from ..settings.imu import ImuSettings
from ..settings.rangers import BumperSettings, RangeSettings, ScanSettings
from ..settings.sensor import SensorSettings
from .bumper import BumperJudge
from .imu import ImuJudge
from .judge import Judge
from .ranger import RangeJudge
from .scan import ScanJudge


def make_judge(name: str, settings: SensorSettings) -> Judge[Any, Any] | None:
    """None for an external sensor, whose judge is somebody else's node."""
    match settings:
        case RangeSettings():
            return RangeJudge(name, settings)
        case ScanSettings():
            return ScanJudge(name, settings)
        case BumperSettings():
            return BumperJudge(name, settings)
        case ImuSettings():
            return ImuJudge(name, settings)
        case CameraSettings():
            # Imported late: a robot without a camera needs neither OpenCV nor onnxruntime.
            from .camera import CameraJudge

            return CameraJudge(name, settings)
        case FeaturesSettings():
            from .features import FeaturesJudge

            return FeaturesJudge(name, settings)
    return None
