"""Point clouds: from 3D lidars, time-of-flight chips and depth cameras."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from ...vocabulary import CloudReading, InputError, TopicSample, seconds
from ..depth import PointsType
from ..depth.settings import CloudSettings
from .judge import CloudJudge

MAX_POINTS = 4_000_000
_FLOATS = {7: "f4", 8: "f8"}  # by PointField's constants
_DERIVED = ("map", "costmap", "voxel", "obstacle", "ground", "clearing", "cluster", "registered")


def cloud_reading(name: str, m: Any) -> CloudReading:
    """What is wrong with the message stands in place of its points, for the judge to report."""
    try:
        points: Any = _points(m)
    except InputError as error:
        points = error
    return CloudReading(name, seconds(m.header.stamp), points, "optical" in m.header.frame_id)


def _points(m: Any) -> Any:
    if m.width * m.height > MAX_POINTS:
        raise InputError(f"its cloud has more than {MAX_POINTS:,} points")
    if not m.width * m.height:
        return np.zeros((0, 3), np.float32)
    fields, columns = {field.name: field for field in m.fields}, []
    row_step = m.row_step if m.height > 1 and m.row_step else m.width * m.point_step
    for axis in "xyz":
        if axis not in fields or fields[axis].datatype not in _FLOATS:
            raise InputError(f"its cloud has no field {axis} of FLOAT32 or FLOAT64")
        kind = f"{'>' if m.is_bigendian else '<'}{_FLOATS[fields[axis].datatype]}"
        layout = memoryview(m.data), fields[axis].offset, (row_step, m.point_step)
        try:
            columns.append(np.ndarray((m.height, m.width), kind, *layout))
        except (TypeError, ValueError):
            size = f"{len(m.data)} bytes for {m.width}x{m.height} points"
            raise InputError(f"its cloud is truncated: {size}") from None
    return np.array(columns).reshape(3, -1).T


class CloudType(PointsType):
    settings, judge = CloudSettings, CloudJudge
    messages: ClassVar = {"sensor_msgs/msg/PointCloud2": cloud_reading}
    simulated = "system1_agent.sim.robot.depth:SimulatedCloud"

    def why_unusable(self, topic: TopicSample, name: str) -> str:
        is_fixed = topic.frame.rpartition("/")[2] in ("map", "odom")
        if is_fixed or any(word in name.lower() for word in _DERIVED):
            return "it looks like a map, or like a cloud that is made from another"
        return super().why_unusable(topic, name)
