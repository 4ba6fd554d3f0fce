"""The keep-out zones in the fixed frame, where odometry carries them on between two poses."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from ...vocabulary import KeepOut
from .geometry import NO_POINTS, FixedPose, Floats, Points, gaps
from .pose_tracker import PoseTracker

JUMP = 0.1  # m by which two poses may disagree about where the zones are
KEPT_FOR, KEPT_EVERY = 4.0, 0.5  # s
AT_THE_EXIT = 0.15  # m


@dataclass
class Placement:
    """Where one pose put the zones."""

    time: float
    pose: FixedPose
    map_frame: FixedPose
    outline: Points
    radii: Floats  # a distant point stands for all the outline within this
    exits: Points  # just outside the zone that holds the robot, if one does


@dataclass
class Zones:
    placements: list[Placement] = field(default_factory=list)  # the newest last
    lost: str = ""  # why the robot cannot tell where they are
    are_waived: bool = False  # by the operator, until it can again
    _has_fault: bool = False
    _nearest: float = math.inf
    _repeated: tuple[int, FixedPose] = (0, FixedPose())  # the last outline's hash, and since where

    @property
    def may_be_anywhere(self) -> bool:
        return self._has_fault or bool(self.lost and not self.placements)

    def take(self, given: KeepOut, tracker: PoseTracker) -> None:
        self.lost = given.fault or ("" if given.localised else "the robot is not localised")
        self._has_fault, self.are_waived = bool(given.fault), self.are_waived and bool(self.lost)
        if not given.localised:
            return
        pose, now = tracker.pose_at(tracker.now - given.age), tracker.now
        # A localiser may go on stamping a pose that it no longer updates.
        said = hash((given.pose, given.outline, given.distant))
        if said != self._repeated[0] or not (self.placements and (given.outline or given.distant)):
            self._repeated = said, pose
        if abs(pose.position - self._repeated[1].position) > JUMP:
            self.lost = self.lost or "the robot's pose stays the same while it moves"
            return
        pose = self._repeated[1]
        x, y, radii = np.array(given.distant, float).reshape(-1, 3).T
        near, exits = (np.array(each, float).view(complex) for each in (given.outline, given.exits))
        at, yaw = complex(given.pose.x, given.pose.y), given.pose.yaw
        map_frame = FixedPose(pose.to_fixed(FixedPose(at, yaw).to_robot(0j)), pose.yaw - yaw)
        outline, radii = np.append(near, x + 1j * y), np.append(np.zeros(len(near)), radii)
        kept = [each for each in self.placements if 0 <= now - each.time < KEPT_FOR]
        if len(kept) > 1 and kept[-1].time - kept[-2].time < KEPT_EVERY:
            kept.pop()
        newest = Placement(
            now, pose, map_frame, pose.to_fixed(outline), radii, pose.to_fixed(exits)
        )
        # Once the robot moves, only odometry can tell that from a pose that jumps.
        kept = [each for each in kept if tracker.measured or pose.moved_from(each.pose) < JUMP]
        self.placements = [*(kept if len(outline) else ()), newest]
        self._nearest = given.nearest

    def waive(self) -> None:
        self.are_waived, self.placements = True, []

    def follow(self, pose: FixedPose) -> None:
        """A zone that the robot has left is closed behind it."""
        for each in (each for each in self.placements if len(each.exits)):
            here = np.array([pose.position])
            if gaps(here, each.exits)[0] < min(gaps(here, each.outline)[0], AT_THE_EXIT):
                each.exits = NO_POINTS

    def in_force(self, pose: FixedPose) -> list[Placement]:
        """After a jump nobody knows which pose is right, so for a while both count."""
        ahead = pose.to_fixed(1 + 0j)  # so that a jump of the heading shows too
        chosen: list[Placement] = []
        for each in reversed(self.placements):
            place = each.map_frame.to_robot(ahead)
            if all(abs(place - other.map_frame.to_robot(ahead)) > JUMP for other in chosen):
                chosen.append(each)
        return chosen

    def travelled_unlocalised(self, pose: FixedPose) -> float:
        is_carried_on = self.lost and self.placements
        return pose.travelled - self.placements[-1].pose.travelled if is_carried_on else 0.0

    def least_distance(self, pose: FixedPose) -> float:
        """To any zone, whichever way the robot has gone since it was last localised."""
        return 0.0 if self.may_be_anywhere else self._nearest - self.travelled_unlocalised(pose)
