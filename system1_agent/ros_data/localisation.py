"""Where TF puts the robot in the map, for as long as that is kept up."""

from __future__ import annotations

from typing import Any

from ..vocabulary import Pose, seconds
from .mounts import StaticTree

FRESH = 2.0  # s; localisers publish at least as often as their lidar, and some stamp ahead


class Localisation(StaticTree):
    def __init__(self, frame: str, base_frame: str) -> None:
        super().__init__()
        self._frame, self._base_frame = frame.lstrip("/"), base_frame
        self._stamps: dict[str, float] = {}  # of the links that move, by child frame

    def add_moving(self, message: Any) -> None:
        self.add(message)
        for stamped in message.transforms:
            self._stamps[stamped.child_frame_id.lstrip("/")] = seconds(stamped.header.stamp)

    def pose(self, now: float) -> Pose | None:
        for frame in self.lineage(self._base_frame):
            if frame == self._frame:
                found = self.mount(self._base_frame, frame, is_camera=False)
                return Pose(found.x, found.y, found.yaw) if found else None
            if abs(now - self._stamps.get(frame, now)) > FRESH:
                break
        return None

    def age(self, now: float) -> float:
        """Of the link nearest the robot. Those above it only correct the odometry's drift."""
        moving = (frame for frame in self.lineage(self._base_frame) if frame in self._stamps)
        return max(now - self._stamps.get(next(moving, ""), now), 0.0)
