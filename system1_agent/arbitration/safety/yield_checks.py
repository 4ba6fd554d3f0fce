"""The conditions of the rules about things that move, and about detected people and animals."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator

import numpy as np

from ...vocabulary import Sense
from ..world.geometry import Floats, Points, along_arc
from ..world.moving_objects import MovingObject
from .situation import Limit, Situation

TIMES = np.arange(0.0, 3.05, 0.1)  # s ahead at which the two are compared
SLACK = np.arange(-0.6, 0.65, 0.1)  # s by which either may be early or late
CLEARANCE = 0.12  # m beyond the side margin, since only a thing's near side is seen
STAND_OFF = 0.15  # m beyond the margin, since the direction of a walk is known only roughly
WARNING = 1.0  # s before a thing arrives by which the robot is at rest
SAME_WAY = 0.94  # the cosine of 20 degrees
LEAST_POINTS, SPACING = 5, 0.25  # of one thing, and the m between those of a wide one


def moving_object(s: Situation) -> Iterator[Limit]:
    """If the two would meet, all the ground that the thing is about to cover is an obstacle."""
    body, swings = s.evidence.envelope.footprint, _swings(s)
    if not (s.wanted.speed or swings):
        return
    for name in s.evidence.hazard_map.moving.finding_anew:
        title = s.evidence.sensors[name].title
        yield Limit(0.0, f"{title} looks again for something that was moving", name)
    for thing in s.evidence.hazard_map.moving.found:
        points, velocity = _in_robot_frame(s, thing)
        title, speed = s.evidence.sensors[thing.sensor].title, abs(velocity)
        reason = f"{title} sees something moving at {speed:.1f} m/s into its path"
        if swings:
            soon = points + velocity * TIMES[TIMES <= WARNING, None]
            if np.abs(soon).min() < body.reach + s.evidence.envelope.side_margin:
                yield Limit(0.0, reason, thing.sensor)
        if not s.wanted.speed:
            continue
        if math.cos(cmath.phase(velocity) - s.wanted.direction) > SAME_WAY:
            continue  # it only gets further ahead, so the rule `obstacle` is strict enough
        meeting = _meeting(s, points, velocity, SLACK, s.evidence.envelope.side_margin + CLEARANCE)
        if meeting is None:
            continue
        ahead = np.arange(0.0, meeting + WARNING, 0.05 / max(abs(velocity), 0.3))
        swept = (points[:, None] + velocity * ahead).ravel()
        room = float(s.evidence.envelope.room(swept, s.wanted, s.horizon + 0.3).min())
        if room < np.inf and not _is_safer_ahead(s, points, velocity, room):
            yield Limit(s.braking_for(room - STAND_OFF), reason, thing.sensor)


def detection(s: Situation) -> Iterator[Limit]:
    for sensor, judgment in s.evidence.valid(Sense.OBJECT):
        reason = f"{sensor.title} has found a {judgment.reason}"
        if judgment.speed_limit > 0:
            yield Limit(s.capped_at(judgment.speed_limit), reason, sensor.name)
        for hazard, room, _ in s.encounters:
            if hazard.sensor == sensor.name:
                yield Limit(s.braking_for(room), reason, sensor.name, hazard.confidence)


def _swings(s: Situation) -> bool:
    """Whether its corners sweep more ground than its driving does."""
    body = s.evidence.envelope.footprint
    return not body.is_round and s.wanted.speed < abs(s.wanted.turn) * body.reach


def _in_robot_frame(s: Situation, thing: MovingObject) -> tuple[Points, complex]:
    pose = s.evidence.tracker.pose
    along = np.abs(np.diff(thing.points, prepend=thing.points[0])).cumsum()
    count = max(LEAST_POINTS, math.ceil(along[-1] / SPACING))
    some = np.interp(np.linspace(0, along[-1], count), along, thing.points)  # also across a gap
    velocity = pose.to_robot(pose.position + thing.velocity)
    return pose.to_robot(some) + velocity * (s.now - thing.captured), velocity


def _meeting(
    s: Situation, points: Points, velocity: complex, slack: Floats, within: float
) -> float | None:
    """When the thing first comes so near the robot, if that drives on as it is asked to."""
    robot, wanted = s.settings.robot, s.wanted
    rising = s.evidence.tracker.velocity.speed + robot.acceleration * TIMES
    travel = np.cumsum(np.minimum(rising, min(wanted.speed, robot.max_speed)) * 0.1) * (TIMES > 0)
    curvature = wanted.turn / wanted.speed
    path = along_arc(travel, curvature) * np.exp(1j * wanted.direction)
    times = np.maximum(TIMES[:, None, None] + slack[:, None], 0.0)
    seen = (points + velocity * times - path[:, None, None]) * np.exp(-1j * curvature * travel)[
        :, None, None
    ]
    is_near = s.evidence.envelope.footprint.clearance(seen) < within
    if not is_near.any():
        return None
    # Slowing is no help against what catches up from behind.
    meets = (is_near & ((seen * np.exp(-1j * wanted.direction)).real > 0)).any(axis=(1, 2))
    is_behind = ((points * np.exp(-1j * wanted.direction)).real < 0).all()
    # One that comes from behind at a slant would pass a robot that stood, and so it is let by.
    standing = s.evidence.envelope.footprint.clearance(points + velocity * TIMES[:, None])
    catches_up = is_behind and (standing < s.evidence.envelope.side_margin).any()
    return float(TIMES[meets.argmax()]) if meets.any() and not catches_up else None


def _is_safer_ahead(s: Situation, points: Points, velocity: complex, room: float) -> bool:
    """It is too late to stop short of the thing's way, and in time to get across it."""
    envelope, speed = s.evidence.envelope, s.evidence.tracker.velocity.speed
    is_too_late = room + s.settings.robot.margin < envelope.stopping_distance(speed)
    return is_too_late and _meeting(s, points, velocity, np.zeros(1), envelope.side_margin) is None
