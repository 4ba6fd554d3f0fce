"""The one record of seen ground: each sensor's views, and the robot's own trail."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ...vocabulary import Finding, Judgment, Sector, Sense
from .geometry import FixedPose, Floats, Mask, Points, gaps
from .projection import Observation
from .wedges import Wedges

KEPT_FOR, CAPACITY = 3.0, 1000  # m of travel, and wedges of one sensor
FREE_FOR = 1.6  # m of travel, for a ranger's
# m and rad of motion between the views that are kept: of one beam, and of many.
BEAM_SPACING, VIEW_SPACING = (0.04, 0.04), (0.08, 0.25)
RECENT = 5.0  # s for which no obstacle is expected, besides the time to creep through a blind zone
RECENT_VIEWS, RECENT_BEAMS = 10, 30
SUSPECT_FOR = 0.3  # m of travel before a sensor's failure
NONE = Wedges.joined([])
UNLIMITED = 1e3
PAST_THE_END = 0.1  # m beyond the margin; where the sight ends, another limit is more exact
FLOOR_SIGHT = 0.8  # m beyond a blind zone; further out a depth sensor can overlook a gap
SPOT_LENGTH = 0.06  # m before a cliff sensor's spot, or where the depth ends, that are floor
TRAIL, TRAIL_STEP, TRAIL_SLACK = "", 0.02, 0.04  # no sensor has that name
STRAIGHT = 0.08  # m times rad of an arc that lies within 1 cm of its chord


@dataclass
class Views:
    sense: Sense
    height: float
    pose: FixedPose  # where the robot was when the last view joined the past
    newest: Wedges
    beyond: Floats  # m for which each of the newest wedges counts past its end
    past: Wedges

    def was_taken_at_rest(self, pose: FixedPose) -> bool:
        """The last view before the robot sets off shows floor that no later one does."""
        newest, past = self.newest, self.past.captured
        has_set_off = len(newest.origin) and newest.travelled[0] < pose.travelled
        return bool(has_set_off) and (not len(past) or newest.captured[0] - past[-1] > RECENT / 2)


@dataclass
class SeenGround:
    views: dict[str, Views] = field(default_factory=dict)

    def add(self, seen: Observation) -> None:
        judgment, sectors, wedges = seen.judgment, seen.sectors, seen.wedges
        if seen.is_unconfirmed:  # its sure sectors only repeat an older reading
            sectors = [each for each in sectors if each.confidence < seen.sure]
            wedges = Wedges.of(judgment, sectors, seen.pose)
        # What a doubt or a camera's hazard allows is for the rules about those to say.
        is_measured = judgment.sense is not Sense.VISION
        beyond = [
            seen.settings.robot.margin + PAST_THE_END
            if s.confidence >= seen.sure and (is_measured or s.finding is Finding.FREE)
            else UNLIMITED
            for s in sectors
        ]
        if judgment.sense is Sense.FLOOR:  # the spot of a drop shows no floor
            floor = [s.finding is Finding.FREE or s.near < s.distance for s in sectors]
            wedges = wedges if all(floor) else wedges.only(np.array(floor))
        shift, turn = BEAM_SPACING if len(sectors) == 1 else VIEW_SPACING
        blind_zone = float(wedges.near.min()) if len(wedges.near) > 1 else 0.0
        # Behind a hole in the depth, each view shows only a short strip of floor.
        if judgment.sense is not Sense.DEPTH or UNLIMITED not in beyond:
            shift = max(shift, 2 * blind_zone / RECENT_VIEWS)
        self._add(judgment, seen.pose, wedges, np.array(beyond), (shift, turn))

    def tread(self, now: float, pose: FixedPose) -> None:
        last = self.views[TRAIL].pose if TRAIL in self.views else None
        way = pose.position - last.position if last else 0j
        if last and abs(way) < TRAIL_STEP:
            return
        # A stalled arbiter or a fast robot would leave gaps, over which it could not back.
        is_straight = last and abs(way * (pose.yaw - last.yaw)) < STRAIGHT
        count = math.ceil(abs(way) / TRAIL_SLACK) if is_straight else 1
        under = Judgment(TRAIL, Sense.MOTION, now, 0.0)
        for left in reversed(range(count)):
            at = pose._replace(position=pose.position - way * left / count)
            disc = Wedges.of(under, [Sector(Finding.FREE, 0.0, math.tau, TRAIL_SLACK)], at)
            self._add(under, at, disc, np.zeros(1), (0.0, 0.0))

    def lose(self, sensor: str) -> None:
        """Floor stays floor, while what was free of obstacles may no longer be."""
        views = self.views.pop(sensor, None)
        if views and views.sense in (Sense.DEPTH, Sense.FLOOR):
            self.views[sensor] = replace(views, newest=NONE, beyond=np.empty(0))

    def distrust(self, sensor: str, pose: FixedPose) -> None:
        """Its readings have turned out false, and the last few may already have been."""
        if views := self.views.get(sensor):
            views.past = views.past.only(views.past.travelled < pose.travelled - SUSPECT_FOR)

    def move(self, start: FixedPose, end: FixedPose) -> None:
        """Takes along what was seen up to `start`. Where the rest lies is not known."""
        for views in self.views.values():
            past = views.past = views.past.only(views.past.travelled <= start.travelled)
            past.origin[:] = end.to_fixed(start.to_robot(past.origin))
            past.unturn[:] *= cmath.rect(1, start.yaw - end.yaw)

    def rewind(self, now: float) -> None:
        for views in self.views.values():
            views.newest.captured[:] = views.past.captured[:] = now

    def wedges(self, sensors: Iterable[str]) -> Wedges:
        """All that these sensors have shown to be free."""
        chosen = [self.views[name] for name in sensors if name in self.views]
        return Wedges.joined([w.columns for views in chosen for w in (views.newest, views.past)])

    def sensors(self, *senses: Sense) -> list[str]:
        return [name for name, views in self.views.items() if views.sense in senses]

    def recent(self, sensors: list[str], now: float, creep_speed: float) -> Wedges:
        """The earlier views that still say where no obstacle is."""
        last = []
        for views in map(self.views.__getitem__, sensors):
            count = max(RECENT_VIEWS * len(views.beyond), RECENT_BEAMS)
            last += [views.newest.columns, views.past.columns[:, -count:]]
        wedges = Wedges.joined(last)
        return wedges.only(wedges.captured + RECENT + wedges.near / creep_speed > now)

    def is_clear(
        self, points: Points, within: float, now: float, creep_speed: float
    ) -> tuple[Mask, Mask]:
        """The points that a view passes `within`: first if blind zones counted, then as it is."""
        sensors = self.sensors(Sense.RANGE, Sense.DEPTH, Sense.VISION)
        newest = Wedges.joined([self.views[name].newest.columns for name in sensors])
        beyond = np.concatenate([np.empty(0), *(self.views[name].beyond for name in sensors)])
        faced = newest.hold(points, beside=within, near=UNLIMITED, far=beyond)
        shown = (faced & (np.abs(points[:, None] - newest.origin) >= newest.near)).any(axis=1)
        if not shown.all():
            earlier = self.recent(sensors, now, creep_speed)
            shown[~shown] = earlier.hold(points[~shown], beside=within).any(axis=1)
        return faced.any(axis=1) | shown, shown

    def is_floor(self, points: Points, within: float = 0.0) -> Mask:
        """The points at which floor has been measured. It stays, however long ago that was."""
        return on_floor(self.wedges(self.sensors(Sense.DEPTH, Sense.FLOOR)), points, within)

    def was_crossed(self, points: Points, since: float = -math.inf) -> Mask:
        trail = self.wedges([TRAIL])
        return gaps(points, trail.origin[trail.captured > since]) <= TRAIL_SLACK

    def _add(
        self,
        judgment: Judgment,
        pose: FixedPose,
        wedges: Wedges,
        beyond: Floats,
        spacing: tuple[float, float],
    ) -> None:
        """A sensor's newer view replaces its last, until the robot has moved on."""
        if (views := self.views.get(judgment.sensor)) is None:
            views = Views(judgment.sense, judgment.z, pose, wedges, beyond, NONE)
            if judgment.sense is Sense.DEPTH:  # the next view may lack floor that this one shows
                views.past = wedges
            self.views[judgment.sensor] = views
        has_moved_on = (
            abs(pose.position - views.pose.position) >= spacing[0]
            or abs(pose.yaw - views.pose.yaw) >= spacing[1]
        )
        if has_moved_on or views.was_taken_at_rest(pose):
            past = Wedges.joined([views.past.columns[:, -CAPACITY:], views.newest.columns])
            kept_for = FREE_FOR if judgment.sense is Sense.RANGE else KEPT_FOR
            views.past, views.pose = past.only(past.travelled > pose.travelled - kept_for), pose
        views.sense, views.newest, views.beyond = judgment.sense, wedges, beyond


def on_floor(wedges: Wedges, points: Points, within: float = 0.0) -> Mask:
    """For the wedges of sensors that measure the floor."""
    length, nearer = wedges.far - wedges.floor_begins, wedges.near - wedges.floor_begins
    near, far = np.maximum(SPOT_LENGTH - length, 0.0), np.minimum(FLOOR_SIGHT - length, -1e-6)
    return np.asarray(wedges.hold(points, beside=within, near=near + nearer, far=far).any(axis=1))
