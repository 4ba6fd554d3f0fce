"""Object detectors that send vision_msgs, such as an OAK-D's network or a YOLO node."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from ...vocabulary import Detection, DetectionsReading, Entry, Mount, TopicSample, seconds
from ..lens import CAMERA_INFO, Lens
from ..sensor_type import SensorType
from .judge import DetectionsJudge
from .settings import DetectionsSettings

BOXES, PLACES = "vision_msgs/msg/Detection2DArray", "vision_msgs/msg/Detection3DArray"


def detections_reading(name: str, m: Any) -> DetectionsReading:
    found = [_detection(each, result) for each in m.detections for result in each.results]
    return DetectionsReading(name, seconds(m.header.stamp), found, "optical" in m.header.frame_id)


def _detection(detection: Any, result: Any) -> Detection:
    box, at = detection.bbox, result.pose.pose.position
    hypothesis = getattr(result, "hypothesis", result)  # older versions have no such level
    class_id = hypothesis.class_id if hasattr(hypothesis, "class_id") else hypothesis.id
    found = Detection(str(class_id), float(hypothesis.score))
    centre = getattr(box.center, "position", box.center)
    is_flat = hasattr(box, "size_x")
    # An OAK-D fills in a 3D box with pixels, and its y points up. Without depth it has no position.
    is_oak = not (is_flat or centre.z or box.size.z > 0.05) and max(box.size.x, box.size.y) > 5
    if at.x or at.y or at.z:
        return found._replace(position=(at.x, -at.y if is_oak else at.y, at.z))
    if is_flat:
        return found._replace(box=(centre.x, centre.y, box.size_x, box.size_y))
    if is_oak:
        return found._replace(box=(centre.x, centre.y, box.size.x, box.size.y))
    return found._replace(position=(centre.x, centre.y, centre.z), width=box.size.x)


class DetectionsType(SensorType):
    settings, judge = DetectionsSettings, DetectionsJudge
    messages: ClassVar = {PLACES: detections_reading, BOXES: detections_reading}
    has_optical_frame = needs_own_frame = needs_odometry = may_be_silent = True
    guessed_height = 0.2
    companions = (CAMERA_INFO,)
    simulated = "system1_agent.sim.robot.unrendered:SimulatedDetector"

    def needs_height(self, mount: Mount) -> bool:
        return True

    def draft(self, topic: TopicSample, companions: Sequence[TopicSample]) -> Iterator[Entry]:
        infos = [each.first for each in companions if each.stamps and each.frame == topic.frame]
        if topic.type == BOXES:
            why = "of the pictures in which it finds its boxes"
            lens = Lens.of_info(infos[0]) if infos else None
            yield Entry("width", int(infos[0].width) if lens else 640, why, True)
            yield Entry("height", int(infos[0].height) if lens else 480, why, True)
            yield Entry("field_of_view", lens.field_of_view if lens else 1.2, f"rad, {why}", True)
