"""The camera judge's process. If inference hangs it falls silent, and the arbiter stops."""

from __future__ import annotations

import cv2
from sensor_msgs.msg import CompressedImage, Image

from ..settings.camera import CameraSettings
from ..vocabulary import ImageReading
from .agent_node import run_nodes
from .messages import seconds
from .model_judge_node import ModelJudgeNode


class CameraJudgeNode(ModelJudgeNode):
    def __init__(self) -> None:
        super().__init__("camera_judge", "camera")
        for name, judge in self.judges.items():
            # A queue of one, so that a slow model skips frames and never falls behind.
            if isinstance(judge.settings, CameraSettings) and judge.settings.is_compressed:
                self.connect(name, CompressedImage, _compressed_reading, depth=1)
            else:
                self.connect(name, Image, _raw_reading, depth=1)


def _raw_reading(name: str, m: Image) -> ImageReading:
    stamp, data = seconds(m.header.stamp), memoryview(m.data)
    return ImageReading(
        name, stamp, data, m.encoding, m.width, m.height, m.step, bool(m.is_bigendian)
    )


def _compressed_reading(name: str, m: CompressedImage) -> ImageReading:
    return ImageReading(
        name, seconds(m.header.stamp), memoryview(m.data), m.format, compressed=True
    )


if __name__ == "__main__":
    cv2.setNumThreads(0)  # its pool would take more from the robot than it saves on one frame
    run_nodes(CameraJudgeNode)
