"""Depth cameras, which measure low things, overhangs, ramps and drops."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from ...vocabulary import Entry, Mount, TopicSample
from ..camera import COMPRESSED, RAW, compressed_image_reading, raw_image_reading
from ..judge import Judge
from ..lens import CAMERA_INFO, Lens
from ..sensor_type import SensorType
from .settings import DepthSettings, PointsSettings

_ENCODING = re.compile(r"16UC1|32FC1|compressedDepth", re.IGNORECASE)
_NOT_DEPTH = re.compile(r"(^|[/_])(disparity|confidence|ir|infra\d*|amplitude|intensity)([/_]|$)")


class PointsType(SensorType):
    """What depth cameras and point clouds share."""

    node = "depth_judge"
    has_optical_frame = needs_own_frame = True
    guessed_height = 0.2

    def queue_depth(self, settings: PointsSettings) -> int:
        return 1

    def needs_height(self, mount: Mount) -> bool:
        return True

    def sight(self, settings: PointsSettings, message: Any) -> float:
        return settings.sight


class DepthType(PointsType):
    settings = DepthSettings
    messages: ClassVar = {RAW: raw_image_reading, COMPRESSED: compressed_image_reading}
    companions = (CAMERA_INFO,)
    simulated = "system1_agent.sim.robot.depth:SimulatedDepthCamera"

    def make_judge(self, name: str, settings: DepthSettings) -> Judge[Any, Any]:
        from .judge import DepthJudge  # late, since OpenCV is large and the arbiter needs none

        return DepthJudge(name, settings)

    def message_types(self, settings: DepthSettings) -> list[str]:
        return [COMPRESSED if settings.is_compressed else RAW]

    def lens_topic(self, settings: DepthSettings) -> str:
        folder = posixpath.dirname(settings.topic.removesuffix("/compressedDepth"))
        return settings.camera_info or posixpath.join(folder, "camera_info")

    def why_unusable(self, topic: TopicSample, name: str) -> str:
        if not topic.messages:
            return super().why_unusable(topic, name)
        encoding = getattr(topic.first, "encoding", "") or getattr(topic.first, "format", "")
        is_depth = _ENCODING.search(encoding) and not _NOT_DEPTH.search(name.lower())
        if not is_depth or (topic.type == COMPRESSED and not name.endswith("/compressedDepth")):
            return "it is no depth image"
        return ""

    def draft(self, topic: TopicSample, companions: Sequence[TopicSample]) -> Iterator[Entry]:
        infos = (each.first for each in companions if each.stamps and each.frame == topic.frame)
        if lens := next(filter(None, map(Lens.of_info, infos)), None):
            yield Entry("field_of_view", lens.field_of_view, "rad, from camera_info")
        else:
            why = "rad; no calibrated camera_info came"
            yield Entry("field_of_view", DepthSettings.field_of_view, why, True)
