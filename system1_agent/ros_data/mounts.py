"""Finds a sensor's mount in TF, and the robot's pose."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..vocabulary import Mount, Pose, seconds
from ..vocabulary.rotations import FROM_OPTICAL, angles_of, matrix_of

FLOOR_FRAME = "base_footprint"
MAX_DEPTH = 64
FRESH = 2.0  # s; localisers publish at least as often as their lidar, and some stamp ahead
_WORLD_FRAMES = ("odom", "map", "world", "earth")  # as their names begin
_SHARED = ("/tf", "/tf_static")


def tf_topics(namespace: str, name: str) -> set[str]:
    """In the robot's namespace, as Nav2 has it, and globally."""
    return {f"/{namespace.strip('/')}/{name}".replace("//", "/"), f"/{name}"}


class _Link(NamedTuple):
    parent: str
    matrix: NDArray[np.float64]
    topic: str
    stamp: float | None  # None for one that holds for ever


class StaticTree:
    """The robot's own frames. Some drivers repeat theirs on `tf`, so those count too."""

    def __init__(self) -> None:
        self._parents: dict[str, _Link] = {}
        self._foreign: set[str] = set()

    def add(self, message: Any, topic: str = "/tf_static") -> bool:
        """Whether it changed anything."""
        shared = topic[topic.rindex("/") :]
        if topic not in _SHARED and shared not in self._foreign:
            # This robot has a topic of its own, so the same frames on the shared one are another's.
            self._foreign.add(shared)
            self._parents = {n: link for n, link in self._parents.items() if link.topic != shared}
        if topic in self._foreign:
            return False
        return sum(self._link(stamped, topic) for stamped in message.transforms) > 0

    def _link(self, stamped: Any, topic: str) -> bool:
        parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
        t, q = stamped.transform.translation, stamped.transform.rotation
        is_finite = math.isfinite(t.x + t.y + t.z + q.w + q.x + q.y + q.z)
        if not (is_finite and self._wants(parent, topic)):
            return False
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = matrix_of(q.w, q.x, q.y, q.z), (t.x, t.y, t.z)
        stamp = None if topic.endswith("static") else seconds(stamped.header.stamp)
        old, self._parents[child] = self._parents.get(child), _Link(parent, matrix, topic, stamp)
        return not (old and old.parent == parent and np.array_equal(old.matrix, matrix))

    def _wants(self, parent: str, topic: str) -> bool:
        """Where the robot is in the world says nothing of a mount."""
        return topic.endswith("static") or not parent.rpartition("/")[2].startswith(_WORLD_FRAMES)

    def mount(
        self, frame: str, base_frame: str, is_camera: bool = True, is_picture: bool = False
    ) -> Mount | None:
        """Its height is above `base_footprint`, where the tree has one."""
        matrix = self._between(base_frame, frame)
        if matrix is None or not frame:
            return None
        prefix = base_frame.rpartition("/")[0]
        above_floor = self._between(f"{prefix}/{FLOOR_FRAME}", frame)
        height = (matrix if above_floor is None else above_floor)[2, 3]
        # Only a camera looks along z there. An IMU reads along the axes of whatever frame it names.
        # A picture's frame whose y points down is optical, whatever it is called.
        is_optical = is_camera and ("optical" in frame or (is_picture and matrix[2, 1] < -0.3))
        rotation = matrix[:3, :3] @ FROM_OPTICAL if is_optical else matrix[:3, :3]
        return Mount(*map(float, (matrix[0, 3], matrix[1, 3], height, *angles_of(rotation))))

    def lineage(self, frame: str) -> Iterator[str]:
        """The frame, its parent, and so on."""
        frame = frame.lstrip("/")
        for _ in range(MAX_DEPTH):
            yield frame
            if frame not in self._parents:
                return
            frame = self._parents[frame].parent

    def _between(self, base: str, frame: str) -> NDArray[np.float64] | None:
        (base_root, to_base), (root, to_frame) = self._from_root(base), self._from_root(frame)
        return np.asarray(np.linalg.inv(to_base) @ to_frame) if root == base_root else None

    def _from_root(self, frame: str) -> tuple[str, NDArray[np.float64]]:
        *below, root = self.lineage(frame)
        matrix = np.eye(4)
        for each in below:
            matrix = self._parents[each].matrix @ matrix
        return root, matrix


class Localisation(StaticTree):
    """Where the robot is in the map, for as long as that is kept up."""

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
