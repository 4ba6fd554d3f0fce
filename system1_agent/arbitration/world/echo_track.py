"""Where a thing can be when a sonar's echo of it ends.

A thin post that the robot drives at leaves the beam by its edge, just before they meet. That sounds
the same as a person who steps aside, so both are remembered until a sonar has looked there again.
A box's corner leaves it likewise, while the echo goes on from the box's side and comes no nearer.
"""

from __future__ import annotations

import cmath
import math
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...vocabulary import Judgment
from .geometry import NO_POINTS, FixedPose, Mask, Points, gaps
from .hazards import Hazard
from .projection import NEAR_EDGE, NO_BLIND_ZONE, Observation

FOLLOWED, TRACKED = 4, 10  # readings for which an echo must have lasted, and that are kept
NOISE = 0.015
SAME_ECHO = 0.12
RECEDED = 0.05  # m by which an echo is farther than expected when it comes from another thing
NEAR = 0.85  # m within which a post can leave the beam and still be in the robot's way
FROM_AFAR = 0.6  # m; what was first heard nearer than this may have walked into the beam
WIDE_WITHIN, WIDE_FOR = 0.4, 0.1  # m from the sonars, and m of travel for which that holds
AT_ONCE = 0.2  # s
MOVED = 0.001  # m or rad
SETTLED = 0.25  # s at rest, after which the wheels surely stand too
WAS_TURNING = 0.05  # rad within that time
OUTSIDE = 0.008  # m beyond the beam's edge
ON_ITS_ARC = 0.08
SLID, CLOSES = 0.03, 0.85  # m by which an echo lags behind this share of the robot's advance
DREW_AWAY = 0.08  # m, which no noise explains
SIDES = np.array([1.0, -1.0])


class LostEcho(NamedTuple):
    hidden: Hazard | None = None  # where it can be, now that it is no longer heard
    is_taken_away: bool = False  # its echo ended while the robot stood


class _Echo(NamedTuple):
    distance: float
    captured: float
    pose: FixedPose
    arc: Hazard
    is_fixed: bool  # it was there before the robot came near
    wide_until: float  # distance travelled; two sonars heard it at once, so it is no post


@dataclass
class _Corner:
    """Finds the near corner of a thing whose echo slides along its side."""

    echo: _Echo  # the last that had come as much nearer as the robot had
    first: float  # m at which it was first heard; zero once it has drawn away by itself
    hidden: Points  # where it has been put so far
    nearest: float = math.inf

    def follow(self, echo: _Echo, seen: Observation, travel_error: float) -> LostEcho:
        then, along = self.echo, cmath.rect(1, -seen.judgment.sectors[0].bearing)
        advance = (then.pose.to_robot(echo.pose.position) * along).real
        lag = echo.distance - then.distance + advance * (CLOSES - travel_error)
        if echo.pose.moved_from(then.pose) < MOVED:
            if lag < DREW_AWAY or not len(self.hidden):
                return LostEcho()
            # Someone who walks ahead sounds the same, until the robot has stopped for it.
            self.first, self.hidden = 0.0, NO_POINTS
            return LostEcho(is_taken_away=True)
        is_straight_on = advance > 0 and abs(echo.pose.yaw - then.pose.yaw) < WAS_TURNING
        if is_straight_on and 0 < lag < SLID:
            return LostEcho()
        self.echo = echo
        self.nearest = min(self.nearest, then.distance)
        stands = echo.distance < min(self.nearest + SLID, self.first - NOISE, NEAR)
        is_wide = then.pose.travelled < echo.wide_until
        if is_wide or not (is_straight_on and lag >= SLID and stands and echo.is_fixed):
            return LostEcho()
        edges = _at_edges(then, seen.judgment, echo.pose)
        lane = seen.body.half_width + seen.settings.robot.side_margin
        edges = edges.only(np.abs(echo.pose.to_robot(edges.points).imag) < lane)
        self.hidden = np.append(self.hidden, edges.points)
        return LostEcho(edges)


@dataclass
class EchoTracks:
    # Each sonar's last few echoes of one thing.
    tracks: dict[str, deque[_Echo]] = field(default_factory=dict)
    _corners: dict[str, _Corner] = field(default_factory=dict)

    def corners(self, sensor: str) -> Points:
        """Where the corner may be of the thing that this sonar last heard."""
        return self._corners[sensor].hidden if sensor in self._corners else NO_POINTS

    def follow(
        self, seen: Observation, found: list[Hazard], travel_error: float, *, is_new: bool
    ) -> LostEcho:
        """What has become of the thing that this sonar heard. One `is_new` on ground seen free."""
        judgment, pose = seen.judgment, seen.pose
        distance = judgment.sectors[0].distance
        track = self.tracks.setdefault(judgment.sensor, deque(maxlen=TRACKED))
        ending = _ending(track, judgment, pose) if track and track[-1].is_fixed else LostEcho()
        if track and not distance and judgment.sectors[0].near > NO_BLIND_ZONE:
            return ending  # too close to measure, so it is where it was last heard
        if track and not (found and abs(distance - track[-1].distance) < SAME_ECHO):
            track.clear()
        if found and (not track or judgment.captured > track[-1].captured):
            is_fixed = not is_new or distance >= FROM_AFAR or bool(track and track[-1].is_fixed)
            wide_until = track[-1].wide_until if track else -math.inf
            echo = _Echo(distance, judgment.captured, pose, found[0], is_fixed, wide_until)
            others = (each[-1] for each in self.tracks.values() if each and each is not track)
            if any(_adjoin(echo, other) for other in others):
                echo = echo._replace(wide_until=pose.travelled + WIDE_FOR)
            if not track:
                self._corners[seen.sensor] = _Corner(echo, distance, NO_POINTS)
            track.append(echo)
            slid = self._corners[seen.sensor].follow(echo, seen, travel_error)
            return ending if any(ending) else slid
        return ending


def _adjoin(one: _Echo, other: _Echo) -> bool:
    """Only near by. From afar, two legs of a chair sound the same."""
    return (
        one.distance < WIDE_WITHIN
        and abs(one.captured - other.captured) < AT_ONCE
        and abs(one.distance - other.distance) < RECEDED
        and bool(gaps(one.arc.points, other.arc.points).min() < SAME_ECHO)
    )


def _ending(track: deque[_Echo], judgment: Judgment, pose: FixedPose) -> LostEcho:
    beam, first, last = judgment.sectors[0], track[0], track[-1]
    along = cmath.rect(1, -beam.bearing)
    expected = last.distance - (last.pose.to_robot(pose.position) * along).real
    if beam.distance < max(expected, last.distance) + RECEDED or len(track) < 2:
        return LostEcho()
    if beam.near > NO_BLIND_ZONE and expected < beam.near + NEAR_EDGE:
        return LostEcho(last.arc)
    earlier = next((e for e in reversed(track) if last.captured - e.captured >= SETTLED), first)
    if pose.moved_from(earlier.pose) < MOVED:
        return LostEcho(is_taken_away=beam.distance > last.distance + SAME_ECHO)
    approach = (first.pose.to_robot(last.pose.position) * along).real
    stood_still = first.distance - last.distance > approach / 2 - NOISE
    is_wide = last.pose.travelled < last.wide_until
    if len(track) < FOLLOWED or not stood_still or last.distance > NEAR or is_wide:
        return LostEcho()
    # The motors may still be finishing a turn that dead reckoning has already ended.
    turned_from = SIDES * (earlier.pose.yaw - last.pose.yaw) > WAS_TURNING
    return LostEcho(_at_edges(last, judgment, pose, also=turned_from))


def _at_edges(
    echo: _Echo, judgment: Judgment, pose: FixedPose, also: Mask | bool = False
) -> Hazard:
    """It has left by an edge that the robot's motion carries it across."""
    beam, origin = judgment.sectors[0], complex(judgment.x, judgment.y)
    distance = max(echo.distance, 2 * OUTSIDE)
    half_width = beam.width / 2 + OUTSIDE / distance
    edges = echo.pose.to_fixed(origin + distance * np.exp(1j * (beam.bearing + SIDES * half_width)))
    aside = SIDES * np.angle((pose.to_robot(edges) - origin) * cmath.rect(1, -beam.bearing))
    is_possible = (also | (aside > half_width - 1e-6)) & (gaps(edges, echo.arc.points) < ON_ITS_ARC)
    return echo.arc._replace(points=edges[is_possible])
