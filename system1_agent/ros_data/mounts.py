"""Finds a sensor's mount in tf_static."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..vocabulary import Mount
from ..vocabulary.rotations import FROM_OPTICAL, angles_of, matrix_of

FLOOR_FRAME = "base_footprint"
MAX_DEPTH = 64


class StaticTree:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, NDArray[np.float64]]] = {}

    def add(self, message: Any) -> None:
        for stamped in message.transforms:
            t, q = stamped.transform.translation, stamped.transform.rotation
            if np.isfinite([t.x, t.y, t.z, q.w, q.x, q.y, q.z]).all():
                matrix = np.eye(4)
                matrix[:3, :3], matrix[:3, 3] = matrix_of(q.w, q.x, q.y, q.z), (t.x, t.y, t.z)
                parent = stamped.header.frame_id.lstrip("/")
                self._parents[stamped.child_frame_id.lstrip("/")] = parent, matrix

    def mount(self, frame: str, base_frame: str, is_camera: bool = True) -> Mount | None:
        """Its height is above `base_footprint`, where the tree has one."""
        matrix = self._between(base_frame, frame)
        if matrix is None or not frame:
            return None
        prefix = base_frame.rpartition("/")[0]
        above_floor = self._between(f"{prefix}/{FLOOR_FRAME}", frame)
        height = (matrix if above_floor is None else above_floor)[2, 3]
        # Only a camera looks along z there. An IMU reads along the axes of whatever frame it names.
        is_optical = is_camera and "optical" in frame
        rotation = matrix[:3, :3] @ FROM_OPTICAL if is_optical else matrix[:3, :3]
        return Mount(*map(float, (matrix[0, 3], matrix[1, 3], height, *angles_of(rotation))))

    def lineage(self, frame: str) -> Iterator[str]:
        """The frame, its parent, and so on."""
        frame = frame.lstrip("/")
        for _ in range(MAX_DEPTH):
            yield frame
            if frame not in self._parents:
                return
            frame = self._parents[frame][0]

    def _between(self, base: str, frame: str) -> NDArray[np.float64] | None:
        (base_root, to_base), (root, to_frame) = self._from_root(base), self._from_root(frame)
        return np.asarray(np.linalg.inv(to_base) @ to_frame) if root == base_root else None

    def _from_root(self, frame: str) -> tuple[str, NDArray[np.float64]]:
        *below, root = self.lineage(frame)
        matrix = np.eye(4)
        for each in below:
            matrix = self._parents[each][1] @ matrix
        return root, matrix
