"""The map round the robot, and the events that change it as a whole.

`update.py` says what one judgment does to it.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from ...vocabulary import Finding, Sense, Velocity
from ..safety.envelope import Envelope
from ..safety.footprint import Footprint
from .echo_track import EchoTracks
from .geometry import FixedPose, Mask, Points, gaps, joined
from .hazards import SAME_THING, Hazard, HazardTable, Stage, points_of, without
from .moving_objects import MovingObjects
from .operator_release import OperatorRelease
from .projection import touched
from .seen_ground import TRAIL_STEP, SeenGround
from .verdict_release import VerdictRelease

IMPACT_WIDTH = 1.2  # rad of the rim
DROPS_STAY_WITHIN = 1.0  # m of the robot, however far it has travelled
STAYS_WITHIN = 0.35  # of the memory's distance, likewise, for any other hazard
# m along the path: of a doubt that slows the robot, and of a measured obstacle that holds it.
RELEASE_REACH, HOLDS_WITHIN = 1.0, 0.3
SAME_HAZARD = 0.08  # m along the path within which points stop the robot together
MOST_RELEASES = 10


@dataclass
class HazardMap:
    table: HazardTable = field(default_factory=HazardTable)
    ground: SeenGround = field(default_factory=SeenGround)
    releases: list[OperatorRelease | VerdictRelease] = field(default_factory=list)
    # These two follow things from one judgment to the next, and hold no hazard.
    moving: MovingObjects = field(default_factory=MovingObjects)
    echoes: EchoTracks = field(default_factory=EchoTracks)
    # Where each depth sensor last was in motion, and the things that it found there.
    met: dict[str, tuple[FixedPose, Points]] = field(default_factory=dict)
    _fades_at: float = 0.0  # m travelled

    @property
    def hazards(self) -> list[Hazard]:
        """Those in view come first."""
        by_sensor = sorted(self.table.rows, key=attrgetter("sensor"))
        shown = (Stage.FOUND, Stage.REMEMBERED)
        return [row for stage in shown for row in by_sensor if row.stage is stage]

    def remember_impact(
        self, sensor: str, direction: float, pose: FixedPose, body: Footprint
    ) -> None:
        points = pose.to_fixed(touched(body, direction, IMPACT_WIDTH))
        hazard = Hazard(sensor, Sense.MOTION, Finding.OBSTACLE, 1.0, points, pose)
        self.table.remember(hazard, pose)

    def lose(self, sensor: str, pose: FixedPose) -> None:
        """The sensor has failed or cannot tell, so what it last found is out of view."""
        if self.table.of(Stage.FOUND, sensor):
            for hazard in self.table.of(Stage.CONFIRMED, sensor):
                self.table.remember(hazard, pose)
        self.table.remove(lambda h: h.sensor == sensor and h.stage in (Stage.FOUND, Stage.PASSING))
        self.ground.lose(sensor)
        self.moving.lose(sensor)
        self.echoes.tracks.pop(sensor, None)

    def forget(self) -> None:
        """For a robot that has been carried. What is in view lasts until the next judgment."""
        found = self.table.of(Stage.FOUND)
        vars(self).update(vars(HazardMap(HazardTable(found))))

    def fade(self, pose: FixedPose, distance: float) -> None:
        """With distance travelled, and never with time."""

        def has_faded(hazard: Hazard) -> Mask | bool:
            if not hazard.remembered:
                return False
            is_old = hazard.travelled < pose.travelled - distance
            # Jogging to and fro before a thing is travel too.
            stays = DROPS_STAY_WITHIN if hazard.is_measured_drop else distance * STAYS_WITHIN
            return is_old & (np.abs(hazard.points - pose.position) >= stays)

        if pose.travelled >= self._fades_at:
            self._fades_at = pose.travelled + TRAIL_STEP
            self.table.remove(has_faded)

    def move(self, start: FixedPose, end: FixedPose) -> None:
        """The robot has reckoned itself to `end`, and is at `start`. Older knowledge follows."""
        self.ground.move(start, end)
        for hazard in self.table.of(Stage.REMEMBERED):
            is_old = hazard.travelled <= start.travelled
            hazard.points[is_old] = end.to_fixed(start.to_robot(hazard.points[is_old]))

    def blur(self, pose: FixedPose, possible: list[FixedPose], body: Footprint) -> None:
        """The robot is at any of these poses, so each hazard is put everywhere that it can be."""
        remembered = self.table.of(Stage.REMEMBERED)
        self.table.remove(lambda hazard: hazard.stage is not Stage.FOUND)
        self.ground = SeenGround()
        away = [abs(each.position - pose.position) for each in possible]
        for hazard in remembered:
            left = hazard.points
            for each, goes_on in zip(possible, np.diff(away, append=0) > 0, strict=True):
                points = each.to_robot(left)
                # The robot has neither fallen nor driven through it, so it is at most at the rim.
                under = np.abs(points) < body.inner_radius
                points = joined([points[~under], body.rim(np.angle(points[under]))])
                self.table.remember(hazard._replace(points=pose.to_fixed(points)), pose)
                left = left[~under] if goes_on and hazard.is_measured_drop else hazard.points

    def release(self, pose: FixedPose, way: Velocity, envelope: Envelope, *, drop: bool) -> bool:
        """Frees the first hazard on that way, if a release can. Whether it did."""
        hazards = self.hazards
        points = pose.to_robot(points_of(hazards))
        rows = [hazard for hazard in hazards for _ in hazard.points]
        reach = np.array([RELEASE_REACH if row.is_releasable else HOLDS_WITHIN for row in rows])
        for path in (way, Velocity(1.0)):  # the operator may have backed away from it
            room = envelope.room(points, path, RELEASE_REACH)
            room[room > reach] = np.inf
            if room.min(initial=np.inf) < np.inf:
                break
        else:
            return False
        first = [i for i in room.argsort() if room[i] <= room.min() + SAME_HAZARD]
        named = [i for i in first if drop or not rows[i].may_be_drop]
        if doubted := [i for i in named if rows[i].is_releasable]:
            self._grant(OperatorRelease.of(points[doubted[0]], path, pose, envelope, drop))
        gone = pose.to_fixed(points[[i for i in first if rows[i].is_unseen_obstacle]])
        self.table.remove(lambda h: h.is_unseen_obstacle and gaps(h.points, gone) < SAME_THING)
        return bool(doubted or len(gone))

    def release_by_verdict(self, release: VerdictRelease | None) -> None:
        """It takes the place of the last one."""
        self.releases = [each for each in self.releases if isinstance(each, OperatorRelease)]
        if release:
            self._grant(release)

    def unreleased(self, hazards: list[Hazard], now: float, pose: FixedPose) -> list[Hazard]:
        for release in self.releases:
            if release.holds(now, pose):
                hazards = without(hazards, release.covers)
        return hazards

    def is_released(self, now: float, pose: FixedPose, reach: float) -> bool:
        """Whether released ground lies within `reach`."""
        return any(r.holds(now, pose) and r.is_within(reach, pose) for r in self.releases)

    def _grant(self, release: OperatorRelease | VerdictRelease) -> None:
        self.releases = [*self.releases, release][-MOST_RELEASES:]
        self.table.remove(release.covers)
