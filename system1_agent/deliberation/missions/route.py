"""The path that the robot has driven, by odometry, so that it can be retraced."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...vocabulary import Pose

SPACING = 0.1  # m between the points that are kept
SAME_SPOT = 0.12  # m within which the path meets itself, so that the loop between is left out
STRAIGHT = 0.05  # m by which a leg may stray from the path
JUMP = 1.5  # m between two poses, which only odometry that began again shows
MOST_POINTS = 5000


class Route:
    def __init__(self, kept: Sequence[Sequence[float]] = ()) -> None:
        """`kept` is what `as_kept` gave before a restart."""
        self.start = Pose(*kept[0]) if kept and kept[0] else None  # None once that is lost
        self._points = [complex(*point) for point in kept[1:]]

    def as_kept(self) -> list[list[float]]:
        start = [self.start.x, self.start.y, self.start.yaw] if self.start else []
        return [start, *([round(p.real, 3), round(p.imag, 3)] for p in self._points)]

    def add(self, pose: Pose) -> bool:
        """Whether the route has changed."""
        at = complex(pose.x, pose.y)
        if not self._points:
            self.start = pose
        elif abs(at - self._points[-1]) > JUMP:
            self.start, self._points = None, []
        elif abs(at - self._points[-1]) < SPACING:
            return False
        self._points.append(at)
        if len(self._points) > MOST_POINTS:
            self._points = self._without_loops(0)[::-1]
            if len(self._points) > MOST_POINTS * 0.9:
                self.start, self._points = None, self._points[MOST_POINTS // 2 :]
        return True

    def way_to(self, goal: Pose, here: Pose) -> list[complex] | None:
        """The corners of the way back, which ends at the goal; None if it never was there."""
        target = complex(goal.x, goal.y)
        apart = np.abs(np.array(self._points) - target)
        if apart.min(initial=np.inf) > 3 * SPACING:
            return None
        way = self._without_loops(int(apart.argmin()))
        return _corners([complex(here.x, here.y), *way[1:-1], target])[1:]

    def _without_loops(self, first: int) -> list[complex]:
        """From the newest point back to the `first`."""
        points = np.array(self._points[first:])
        at, way = len(points) - 1, [self._points[-1]]
        while at:
            met = np.flatnonzero(np.abs(points[:at] - points[at]) < SAME_SPOT)
            at = int(met[0]) if len(met) else at - 1
            way.append(complex(points[at]))
        return way


def _corners(points: list[complex]) -> list[complex]:
    """Each leg is as long as it can be without straying."""
    corners, begin = [points[0]], 0
    for end in range(2, len(points)):
        leg, passed = points[end] - points[begin], np.array(points[begin + 1 : end]) - points[begin]
        along = np.clip((passed / leg).real, 0, 1) if leg else 0.0
        if np.abs(passed - along * leg).max() > STRAIGHT:
            corners.append(points[begin := end - 1])
    return [*corners, points[-1]]
