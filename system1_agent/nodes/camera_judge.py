"""The camera judge's process. If inference hangs it falls silent, and the arbiter stops."""

from __future__ import annotations

from dataclasses import replace

import cv2
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from ..vocabulary import ImageReading
from .agent_node import run_nodes
from .messages import seconds
from .model_judge_node import ModelJudgeNode

MATCH_PERIOD = 0.5


class CameraJudgeNode(ModelJudgeNode):
    def __init__(self) -> None:
        super().__init__("camera_judge", "camera")
        self._automatic = []
        for name, judge in self.judges.items():
            settings = judge.settings
            if settings.qos == "auto" and not settings.is_compressed:
                self._automatic.append(name)
            self._subscribe(name, "best_effort" if settings.qos == "auto" else settings.qos)
        self.every(MATCH_PERIOD, self._match_publishers)

    def _subscribe(self, name: str, qos: str) -> None:
        judge = self.judges[name]
        judge.settings = replace(judge.settings, qos=qos)
        # A queue of one, so that a slow model skips frames and never falls behind.
        if judge.settings.is_compressed:
            self.connect(name, CompressedImage, _compressed_reading, depth=1)
        else:
            self.connect(name, Image, _raw_reading, depth=1)

    def _match_publishers(self) -> None:
        """Listens reliably as well, while the publishers allow it. Neither way will do alone.

        With Fast DDS, best effort loses many frames that overflow its default buffers, and a
        reliable reader can starve after another was killed. The judge drops the second copy.
        """
        for name in self._automatic:
            always, *extra = (each for sensor, each in self._connections if sensor == name)
            publishers = self.get_publishers_info_by_topic(always.topic_name)
            offered = {each.qos_profile.reliability for each in publishers}
            if offered == {ReliabilityPolicy.RELIABLE}:
                if not extra:
                    self._subscribe(name, "reliable")
            elif extra:
                self._connections.remove((name, extra[0]))
                self.destroy_subscription(extra[0])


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
