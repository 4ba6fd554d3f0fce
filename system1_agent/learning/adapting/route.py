"""Where the robot went, by its odometry, and the moments across which that cannot be trusted."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left, insort

import numpy as np

from ...arbitration.world.geometry import FixedPose, Points
from ...arbitration.world.pose_tracker import JUMP, ODOMETRY_TIMEOUT
from ...vocabulary import Odometry, wrap

STEP = 0.04  # s between the places that are kept
# A sensor takes a while to notice that the wheels no longer tell the truth.
BEFORE_A_BREAK = 0.3


class Route:
    def __init__(self) -> None:
        self._times = array("d")
        self._places: list[FixedPose] = []
        self._breaks: list[float] = []

    def __bool__(self) -> bool:
        return bool(self._places)

    @property
    def length(self) -> float:
        return self._places[-1].travelled if self._places else 0.0

    @property
    def newest(self) -> FixedPose:
        return self._places[-1]

    def take(self, odometry: Odometry) -> None:
        pose, time = odometry.pose, odometry.stamp
        if not math.isfinite(pose.x + pose.y + pose.yaw + time) or not odometry.velocity.is_finite:
            return
        place = FixedPose(complex(pose.x, pose.y), pose.yaw)
        if self._places:
            last, interval = self._places[-1], time - self._times[-1]
            if interval < STEP:
                return
            moved, turned = abs(place.position - last.position), wrap(pose.yaw - last.yaw)
            expected = last.after(odometry.velocity, interval)
            off = max(abs(place.position - expected.position), abs(wrap(pose.yaw - expected.yaw)))
            if interval > ODOMETRY_TIMEOUT or off > JUMP + interval:
                self.break_at(self._times[-1])
                self.break_at(time)
                moved = 0.0
            place = FixedPose(place.position, last.yaw + turned, last.travelled + moved)
        self._times.append(time)
        self._places.append(place)

    def break_at(self, time: float) -> None:
        insort(self._breaks, time)

    def is_whole(self, start: float, end: float) -> bool:
        """Whether the route is known from one time up to, but not at, the other."""
        is_inside = bool(self) and self._times[0] <= start and end <= self._times[-1]
        return is_inside and bisect_left(self._breaks, start) == bisect_left(self._breaks, end)

    def place_at(self, time: float) -> FixedPose:
        index = min(max(bisect_left(self._times, time), 1), len(self._times) - 1)
        old, new = self._places[index - 1], self._places[index]
        span = self._times[index] - self._times[index - 1]
        share = min(max((time - self._times[index - 1]) / span, 0.0), 1.0) if span else 0.0
        return FixedPose(
            old.position + share * (new.position - old.position),
            old.yaw + share * (new.yaw - old.yaw),
            old.travelled + share * (new.travelled - old.travelled),
        )

    def onward(self, time: float, seconds: float, metres: float) -> tuple[Points, np.ndarray]:
        """Where it went next, as seen from where it was then, and after how many metres."""
        breaks = self._breaks[bisect_left(self._breaks, time - BEFORE_A_BREAK) :][:1]
        end = min([time + seconds, *(each - BEFORE_A_BREAK for each in breaks)])
        start = self.place_at(time)
        places = self._places[bisect_left(self._times, time) : bisect_left(self._times, end)]
        gone = np.array([place.travelled - start.travelled for place in places])
        # One place every few centimetres is enough, however long it stood there.
        _, kept = np.unique(gone[gone <= metres] // 0.03, return_index=True)
        positions = np.array([places[index].position for index in kept], np.complex128)
        return start.to_robot(positions), gone[kept]
