"""Where TF puts the robot in the map, for as long as that is kept up."""

from __future__ import annotations

from itertools import takewhile

from ..vocabulary import Pose
from .mounts import StaticTree

FRESH = 2.0  # s; localisers publish at least as often as their lidar, and some stamp ahead


class Localisation(StaticTree):
    def __init__(self, frame: str, base_frame: str) -> None:
        super().__init__()
        self._frame, self._base_frame = frame.lstrip("/"), base_frame

    def pose(self, now: float) -> Pose | None:
        if self._frame not in self.lineage(self._base_frame):
            return None
        is_fresh = all(abs(now - stamp) <= FRESH for stamp in self._stamps())
        found = self.mount(self._base_frame, self._frame, is_camera=False) if is_fresh else None
        return Pose(found.x, found.y, found.yaw) if found else None

    def age(self, now: float) -> float:
        """Of the link nearest the robot. Those above it only correct the odometry's drift."""
        return max(now - next(iter(self._stamps()), now), 0.0)

    def _stamps(self) -> list[float]:
        """Of the links that move, from the robot up to the map."""
        below = takewhile(self._frame.__ne__, self.lineage(self._base_frame))
        links = filter(None, map(self._parents.get, below))
        return [link.stamp for link in links if link.stamp is not None]

    def _wants(self, parent: str, topic: str) -> bool:
        return True
