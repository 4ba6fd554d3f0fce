"""Colour cameras. A picture goes through a model, and comes out as sectors of floor."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from ...vocabulary import (
    Entry,
    ImageReading,
    Mount,
    Problem,
    Sector,
    TopicSample,
    seconds,
    warning,
)
from ..judge import Judge
from ..lens import CAMERA_INFO, lens_of
from ..sensor_type import SensorType
from .settings import CameraSettings

RAW, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_DERIVED = re.compile(
    r"(^|/)(depth|(aligned_)?depth_(to|registered)\w*|disparity|infra\d*|(\w+_)?ir\d*)(/|$)"
    r"|mono$|theora|debug|mask|annotated"
)
_DEPTH_ENCODING = re.compile(r"16UC1|32FC1|depth", re.IGNORECASE)


def raw_image_reading(name: str, m: Any) -> ImageReading:
    stamp, data = seconds(m.header.stamp), memoryview(m.data)
    return ImageReading(
        name, stamp, data, m.encoding, m.width, m.height, m.step, bool(m.is_bigendian)
    )


def compressed_image_reading(name: str, m: Any) -> ImageReading:
    return ImageReading(
        name, seconds(m.header.stamp), memoryview(m.data), m.format, compressed=True
    )


class CameraType(SensorType):
    settings = CameraSettings
    messages: ClassVar = {RAW: raw_image_reading, COMPRESSED: compressed_image_reading}
    node = "camera_judge"
    has_optical_frame = needs_own_frame = needs_odometry = True
    companions = (CAMERA_INFO,)
    simulated = "system1_agent.sim.robot.sensors:SimulatedCamera"

    def make_judge(self, name: str, settings: CameraSettings) -> Judge[Any, Any]:
        from .judge import CameraJudge  # late, since the arbiter has no OpenCV or ONNX Runtime

        return CameraJudge(name, settings)

    def message_types(self, settings: CameraSettings) -> list[str]:
        return [COMPRESSED if settings.is_compressed else RAW]

    def queue_depth(self, settings: CameraSettings) -> int:
        return 1  # so that a slow model skips frames and never falls behind

    def why_unusable(self, topic: TopicSample, name: str) -> str:
        if not topic.messages:
            return super().why_unusable(topic, name)
        encoding = getattr(topic.first, "encoding", "") or getattr(topic.first, "format", "")
        is_derived = _DEPTH_ENCODING.search(encoding) or _DERIVED.search(name.lower())
        return "it looks like infrared, or like a picture made from another" if is_derived else ""

    def guess_mount(self, words: set[str], radius: float) -> Mount:
        return replace(super().guess_mount(words, radius), z=0.12, pitch=0.25)

    def needs_height(self, mount: Mount) -> bool:
        return True

    def draft(self, topic: TopicSample, companions: Sequence[TopicSample]) -> Iterator[Entry]:
        is_compressed = topic.type == COMPRESSED
        if is_compressed != topic.name.endswith("/compressed"):
            yield Entry("compressed", is_compressed)
        infos = [i.first for i in companions if i.stamps and i.frame == topic.frame]
        lenses = (lens_of(info, is_rectified="rect" in topic.name) for info in infos)
        angle, is_fisheye = next((lens for lens in lenses if 0.11 < lens[0] < 3), (0.0, False))
        if angle:
            yield Entry("field_of_view", round(angle, 2), "rad, from camera_info")
        else:
            yield Entry("field_of_view", 1.4, "rad; no calibrated camera_info came", True)
        if is_fisheye:
            yield Entry("lens", "fisheye", "from camera_info")

    def own_body_problem(self, name: str, mount: Mount, found: list[list[Sector]]) -> Problem:
        symptom = "the floor ends at its picture's bottom edge, so it may see the robot's own body"
        return warning(name, symptom, "tilt it up or move it forward, unless something is there")

    def sight(self, settings: CameraSettings, message: Any) -> float:
        return settings.sight
