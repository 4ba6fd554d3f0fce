"""All that a rule may look at: one wanted velocity, held against the evidence and the past."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from ...settings import Settings
from ...vocabulary import Hold, Velocity
from ..world.evidence import Evidence
from ..world.geometry import FixedPose, Floats, Points, joined
from ..world.hazards import Hazard
from .docking import dock_margins
from .interlocks import Interlocks
from .user_rules import UserRules

DOUBT_REACH = 0.3  # m beyond the stopping distance within which a doubt is on the path
RESUME_ROOM = 0.05  # m more that it takes to leave a stop than to stay out of one
SLIGHT_DRIFT, LARGE_DRIFT = 0.01, 0.08  # m by which the present motion displaces the path


class Limit(NamedTuple):
    """What one rule leaves of the wanted velocity, and why."""

    scale: float
    reason: str
    sensor: str = ""
    confidence: float = 1.0
    hold: Hold = Hold.USUAL


class Encounter(NamedTuple):
    hazard: Hazard
    room: float  # m that the robot may still travel
    gap: float  # m from the body to the point that is met first


@dataclass(frozen=True)
class Situation:
    now: float
    wanted: Velocity
    evidence: Evidence
    interlocks: Interlocks
    user_rules: UserRules
    doubted_since: Mapping[str, float]
    bad_command: bool = False
    command_age: float = 0.0  # s, when it came
    held: bool = False  # a hazard had already stopped motion like this
    ramp: float = math.inf  # m/s regained since the last slowing
    explores: bool = False  # the arbiter's own motion, over ground that it has not just crossed
    turned: float = 0.0  # rad on the spot, after which the path would begin
    creeping: bool = False  # a verdict lets it creep through doubt
    camera_overruled: bool = False  # and, by a trusted planner's, through the camera's obstacles

    @cached_property
    def settings(self) -> Settings:
        return self.evidence.settings

    @cached_property
    def horizon(self) -> float:
        """The distance in which it stops from the highest speed that it has or could be allowed."""
        envelope, robot, wanted = self.evidence.envelope, self.settings.robot, self.wanted
        excess = max(wanted.speed / robot.max_speed, abs(wanted.turn) / robot.max_turn_rate, 1.0)
        speed = max(envelope.footprint.sweep_speed(wanted) / excess, self._moving_at)
        return envelope.stopping_distance(speed * (1 + robot.speed_error))

    @cached_property
    def starts(self) -> list[FixedPose]:
        """Where the wanted path may begin: here, or where the motion that it still has leads."""
        envelope, tracker = self.evidence.envelope, self.evidence.tracker
        drift = envelope.drift(tracker.momentum, self.wanted)
        size = drift.speed + abs(drift.turn) * (envelope.footprint.reach + self.horizon)
        shares = () if size < SLIGHT_DRIFT else (1.0,) if size < LARGE_DRIFT else (0.5, 1.0)
        pose = tracker.pose._replace(yaw=tracker.pose.yaw + self.turned)
        return [pose, *(pose.after(drift, share) for share in shares)]

    def rooms(self, fixed: Points, reach: float, side: float | None = None) -> Floats:
        """For each point, the least from any start."""
        room = self.evidence.envelope.room
        rooms = (room(start.to_robot(fixed), self.wanted, reach, side) for start in self.starts)
        return reduce(np.minimum, rooms)

    @cached_property
    def encounters(self) -> list[Encounter]:
        """The hazards and doubts that lie on the path."""
        hazards, envelope = self.evidence.hazard_map.hazards, self.evidence.envelope
        if not hazards:
            return []
        fixed = joined([h.points for h in hazards])
        points, least = (
            self.starts[0].to_robot(fixed),
            self.rooms(fixed, self.horizon + DOUBT_REACH),
        )
        if self.interlocks.docking.is_on and self.wanted.speed:
            margins = dock_margins(hazards, points, self.wanted.direction)
            least = np.maximum(least, envelope.footprint.clearance(points) - margins)
        # As a list, since each call into NumPy would cost more than the work on a few points.
        rooms = least.tolist()
        found, start = [], 0
        for hazard in hazards:
            end = start + len(hazard.points)
            if (room := min(rooms[start:end], default=math.inf)) < math.inf:
                gap = envelope.footprint.gap(complex(points[rooms.index(room, start, end)]))
                found.append(Encounter(hazard, room, max(gap, 0.0)))
            start = end
        return found

    def braking_for(self, room: float) -> float:
        """The scale at which the robot can still stop within `room`."""
        envelope = self.evidence.envelope
        speed = envelope.footprint.sweep_speed(self.wanted)
        measured = self.evidence.tracker.measured
        if self.held:
            least = envelope.speed_within(room - RESUME_ROOM, 0.0, measured=measured)
            if least < min(envelope.least_speed, speed):
                return 0.0
        allowed = envelope.speed_within(room, self._moving_at, measured=measured)
        if allowed >= speed:
            return 1.0
        return allowed / speed if allowed >= envelope.least_speed else 0.0

    def capped_at(self, speed: float) -> float:
        """The scale for a cap, which is never set so low that the motors would not turn."""
        if not speed:
            return 0.0
        pace = self.evidence.envelope.footprint.pace(self.wanted)
        allowed = max(speed, self.settings.robot.min_speed)
        return allowed / pace if pace > allowed else 1.0

    @cached_property
    def _moving_at(self) -> float:
        """The part of the present motion that runs along the wanted path."""
        moving, wanted = self.evidence.tracker.velocity, self.wanted
        if wanted.speed:
            return max((moving.x * wanted.x + moving.y * wanted.y) / wanted.speed, 0.0)
        same_way = moving.turn * wanted.turn > 0
        return self.evidence.envelope.footprint.sweep_speed(Velocity(turn=moving.turn)) * same_way
