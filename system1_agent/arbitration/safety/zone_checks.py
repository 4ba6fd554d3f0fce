"""The condition of the rule about keep-out zones."""

from __future__ import annotations

import cmath
from collections.abc import Iterator

import numpy as np

from ...vocabulary import Hold
from ..world.geometry import Points, along_arc, gaps
from ..world.zones import Placement
from .situation import Limit, Situation

STEP = 0.02
NEAR = 1.0  # m from the body
CLEARANCE = 0.05  # m that the body keeps from a zone, for the map's cells and for localisation
DRIFT = 0.03  # of the distance that odometry alone has measured
RIPPLE = 0.004  # m by which the distance to an outline of single points varies along it
LEAVING = 8  # steps, over which a robot at the edge must not come closer
LOOK_AHEAD = 0.3  # m beyond the stopping distance


def keep_out(s: Situation) -> Iterator[Limit]:
    """The body counts as a circle, so that turning on the spot is always allowed."""
    zones, tracker, robot = s.evidence.zones, s.evidence.tracker, s.settings.robot
    if not s.wanted.speed or not (zones.lost or zones.placements):
        return
    reach = s.evidence.envelope.footprint.reach
    if zones.may_be_anywhere and not zones.are_waived:
        yield Limit(
            0.0, f"a keep-out zone may be anywhere, since {zones.lost}", hold=Hold.ZONES_LOST
        )
    if zones.lost and zones.least_distance(tracker.pose) < reach + NEAR:
        yield Limit(s.capped_at(robot.slow_speed), f"a keep-out zone may be near, and {zones.lost}")
    error = DRIFT if tracker.measured else robot.speed_error
    reach += CLEARANCE + error * zones.travelled_unlocalised(tracker.pose)
    travel = np.arange(0.0, s.horizon + LOOK_AHEAD, STEP)
    path = along_arc(travel, s.wanted.turn / s.wanted.speed) * cmath.rect(1, s.wanted.direction)
    for placed in zones.in_force(tracker.pose):
        limits = _leaving if len(placed.exits) else _staying_out
        for limit in limits(s, placed, path, reach):
            yield limit._replace(reason=", and ".join(filter(None, (limit.reason, zones.lost))))


def _leaving(s: Situation, placed: Placement, path: Points, _reach: float) -> Iterator[Limit]:
    pose = s.evidence.tracker.pose
    exits = pose.to_robot(placed.exits)
    out = exits[np.abs(exits).argmin()]
    soon = path[: min(round(abs(out) / STEP) + 1, LEAVING) + 1]
    depths, to_outline = gaps(soon, exits), gaps(pose.to_fixed(soon[-1:]), placed.outline)[0]
    # From near its middle, a way across the zone would soon lead outward too.
    is_outward = depths[-1] < abs(out) and depths.max() < abs(out) + STEP
    if is_outward or depths[-1] < min(to_outline, CLEARANCE):
        slow = s.capped_at(s.settings.robot.slow_speed)
        yield Limit(slow, "it is inside a keep-out zone, which it may leave")
    else:
        side = f"{abs(np.angle(out, deg=True)):.0f}° to its {'left' if out.imag > 0 else 'right'}"
        yield Limit(0.0, f"it is inside a keep-out zone, and the way out is {side}")


def _staying_out(s: Situation, placed: Placement, path: Points, reach: float) -> Iterator[Limit]:
    beyond = np.abs(placed.outline - s.starts[0].position) - placed.radii - len(path) * STEP
    if not (is_near := beyond < 2 * reach).any():
        return
    for start in s.starts:
        each = np.abs(start.to_fixed(path)[:, None] - placed.outline[is_near])
        apart = (each - placed.radii[is_near]).min(axis=1)
        too_close = apart < np.minimum(reach, np.maximum.accumulate(apart) - RIPPLE)
        # Or a driver could work its way in, a ripple at a time.
        if apart[0] < reach and (too_close[:LEAVING].any() or apart[LEAVING] < apart[0]):
            yield Limit(0.0, "it is at the edge of a keep-out zone")
        elif too_close.any():
            room = (int(too_close.argmax()) - 1) * STEP
            yield Limit(s.braking_for(room), f"a keep-out zone begins {room + CLEARANCE:.2f} m on")
