"""The conditions of the rules about hazards and doubts on the path."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...vocabulary import Finding, Hold, Sense, Status, wrap
from ..world.camera_update import SAME_EDGE
from ..world.geometry import NO_POINTS
from ..world.hazards import Hazard
from ..world.projection import spot_of
from ..world.sonar_update import is_scanned
from .situation import Encounter, Limit, Situation

# A camera's distances are rough, and what it stops for should stay in its picture.
CAMERA_MARGIN = 0.04
SPOT_WITHIN = 0.4  # m; a judge that sees the floor further than this shows where an edge runs
AHEAD = 0.3  # rad to each side, about a sonar's cone
_NOUNS = {Finding.OBSTACLE: "an obstacle", Finding.DROP: "a drop", Finding.FREE: "the floor"}


def measured_drop(s: Situation) -> Iterator[Limit]:
    """An edge may run any way from where it was found, so no motion toward that spot is safe."""
    heading = complex(s.wanted.x, -s.wanted.y)
    for sensor, judgment in s.evidence.valid(Sense.FLOOR):
        for sector in judgment.sectors:
            if sector.finding is Finding.DROP and sector.distance <= max(sector.near, SPOT_WITHIN):
                spot = spot_of(judgment, sector)
                ahead = s.evidence.tracker.pose.to_robot(sensor.pose.to_fixed(spot))
                if (ahead * heading).real > 0:
                    yield Limit(0.0, f"{sensor.title} finds {judgment.reason}", sensor.name)
    for encounter in s.encounters:
        hazard = encounter.hazard
        if (hazard.is_measured_drop or hazard.sense is Sense.FLOOR) and _holds(s, hazard):
            yield _braking(s, encounter, _account(s, encounter))


def measured_obstacle(s: Situation) -> Iterator[Limit]:
    for encounter in _sure(s, Sense.RANGE, Sense.DEPTH):
        hazard = encounter.hazard
        if hazard.may_be_drop:
            continue
        sensor = s.evidence.sensors[hazard.sensor]
        if hazard.remembered or not sensor.judgment:
            reason = _account(s, encounter)
        else:
            is_beam = len(sensor.judgment.sectors) == 1 and sensor.judgment.status is Status.OK
            distance = sensor.judgment.reason if is_beam else ""
            reason = f"{sensor.title} {distance or f'{encounter.gap:.2f} m'}"
            reason += _camera_on(s, encounter.gap)
        limit = _braking(s, encounter, reason)
        if limit.scale < 1 and sensor.settings.has_false_echoes and not hazard.remembered:
            # The lidar's own limit holds. Glass beside that thing shows as the robot creeps nearer.
            is_known = is_scanned(hazard.points, s.evidence.hazard_map.table, s.settings)
            creep = s.capped_at(s.settings.robot.creep_speed) * (
                is_known and not s.interlocks.docking.is_on
            )
            limit = limit._replace(scale=max(limit.scale, creep))
        may_pass = sensor.settings.is_precise and not s.interlocks.docking.is_on
        yield _passing(s, hazard, limit) if may_pass else limit


def _passing(s: Situation, hazard: Hazard, limit: Limit) -> Limit:
    """The slower the robot goes, the closer it may pass what is measured exactly."""
    robot, envelope, tracker = s.settings.robot, s.evidence.envelope, s.evidence.tracker
    wide, speed = envelope.side_margin, envelope.footprint.sweep_speed(s.wanted)
    narrow = wide / 4 if robot.creep_margin is None else robot.creep_margin
    # What has left the view is still known as well, until the robot has driven its own length.
    is_stale = tracker.pose.travelled - hazard.travelled >= 2 * envelope.footprint.reach
    stale = hazard.points[is_stale | (not tracker.measured)] if hazard.remembered else NO_POINTS
    creep, scale = max(robot.creep_speed, robot.min_speed), limit.scale
    for side, most in ((narrow + wide) / 2, 2 * creep), (narrow, creep):
        if narrow < wide and scale * speed < min(most, speed):
            rooms = s.rooms(hazard.points, s.horizon, side), s.rooms(stale, s.horizon)
            scale = max(scale, min(most / speed, s.braking_for(float(np.concatenate(rooms).min()))))
    return limit._replace(scale=scale)


def unseen_floor(s: Situation) -> Iterator[Limit]:
    """Floor that gives no depth may be black, or may not be there."""
    for encounter in s.encounters:
        if encounter.hazard.finding is Finding.UNKNOWN:
            title = s.evidence.sensors[encounter.hazard.sensor].title
            limit = _braking(
                s, encounter, f"{title} cannot measure the floor {encounter.gap:.2f} m away"
            )
            creep = s.capped_at(s.settings.robot.creep_speed) * s.evidence.finds_drops_nearby
            yield limit._replace(scale=max(limit.scale, creep))


def camera_hazard(s: Situation) -> Iterator[Limit]:
    seen = list(_sure(s, Sense.VISION))
    for hazard, room, gap in seen:
        # From close by, a camera often takes an edge for an obstacle.
        edges = (e.hazard for e in seen if e.hazard.may_be_drop and abs(e.room - room) < SAME_EDGE)
        hazard = hazard if hazard.may_be_drop else next(edges, hazard)
        if not (s.camera_overruled and hazard.finding is Finding.OBSTACLE):
            encounter = Encounter(hazard, room - CAMERA_MARGIN, gap)
            yield _braking(s, encounter, _account(s, encounter))


def touched_obstacle(s: Situation) -> Iterator[Limit]:
    for encounter in _sure(s, Sense.TOUCH, Sense.MOTION):
        if encounter.hazard.is_measured_drop:
            continue
        title = s.evidence.sensors[encounter.hazard.sensor].title
        is_past = encounter.hazard.remembered
        reason = f"felt an obstacle {encounter.gap:.2f} m from here" if is_past else "is pressed"
        yield _braking(s, encounter, f"{title} {reason}")


def unconfirmed_echo(s: Situation) -> Iterator[Limit]:
    for encounter in doubts(s):
        if encounter.hazard.is_ranged:
            yield _doubting(s, encounter, _slowing(s, encounter))


def doubt(s: Situation) -> Iterator[Limit]:
    for encounter in _lasting_doubts(s):
        if encounter.hazard.confidence >= s.settings.confidence.unsure:
            is_likely_floor = encounter.hazard.finding is Finding.FREE
            slow = s.capped_at(s.settings.robot.slow_speed)
            yield _doubting(s, encounter, _slowing(s, encounter) if is_likely_floor else slow)


def deep_doubt(s: Situation) -> Iterator[Limit]:
    holds = s.settings.mode.steers and not s.creeping
    for encounter in _lasting_doubts(s):
        if encounter.hazard.confidence < s.settings.confidence.unsure:
            scale = 0.0 if holds else s.capped_at(s.settings.robot.creep_speed)
            yield _doubting(s, encounter, scale)


def doubts(s: Situation) -> Iterator[Encounter]:
    return (e for e in s.encounters if not _holds(s, e.hazard))


def _lasting_doubts(s: Situation) -> Iterator[Encounter]:
    for encounter in doubts(s):
        lasted = s.now - s.doubted_since.get(encounter.hazard.sensor, s.now)
        if lasted >= s.settings.confidence.doubt_time:
            yield encounter


def _sure(s: Situation, *senses: Sense) -> Iterator[Encounter]:
    return (e for e in s.encounters if e.hazard.sense in senses and _holds(s, e.hazard))


def _holds(s: Situation, hazard: Hazard) -> bool:
    """A camera's drop need only be likely, since creeping up to it would end in a fall."""
    is_seen_drop = hazard.sense is Sense.VISION and hazard.finding is Finding.DROP
    return is_seen_drop or hazard.confidence >= s.settings.confidence.sure


def _braking(s: Situation, encounter: Encounter, reason: str) -> Limit:
    hazard = encounter.hazard
    hold = Hold.OUT_OF_VIEW if hazard.remembered else Hold.USUAL
    if hazard.sense is Sense.VISION and hazard.may_be_drop:
        hold = Hold.SEEN_DROP
    return Limit(s.braking_for(encounter.room), reason, hazard.sensor, hazard.confidence, hold)


def _slowing(s: Situation, encounter: Encounter) -> float:
    """As for a hazard, but to no less than `slow_speed`. Most doubts end before they come near."""
    return max(s.capped_at(s.settings.robot.slow_speed), s.braking_for(encounter.room))


def _doubting(s: Situation, encounter: Encounter, scale: float) -> Limit:
    return Limit(
        scale, _account(s, encounter), encounter.hazard.sensor, encounter.hazard.confidence
    )


def _account(s: Situation, encounter: Encounter) -> str:
    hazard = encounter.hazard
    title, noun = s.evidence.sensors[hazard.sensor].title, _NOUNS[hazard.finding]
    where = f"{encounter.gap:.2f} m away" if encounter.gap >= 0.005 else "right at the robot"
    if hazard.remembered:
        return f"{title} saw {noun}, now {where} and out of view"
    if hazard.sense is Sense.TOUCH:
        return f"{title} finds no floor under the robot's edge"
    verb = "sees" if hazard.confidence >= s.settings.confidence.sure else "is unsure of"
    return f"{title} {verb} {noun} {where}, confidence {hazard.confidence:.2f}"


def _camera_on(s: Situation, gap: float) -> str:
    """Whether a camera that looks the same way agrees with a ranger. Glass shows here."""
    for sensor, judgment in s.evidence.valid(Sense.VISION) if s.wanted.speed else ():
        ahead = [e for e in judgment.sectors if abs(wrap(e.bearing - s.wanted.direction)) < AHEAD]
        sure = [e for e in ahead if e.confidence >= s.settings.confidence.sure]
        near = gap + s.evidence.envelope.footprint.reach + SAME_EDGE
        if any(e.finding is Finding.OBSTACLE and e.distance < near for e in sure):
            return f", {sensor.title} sees it too"
        if ahead and ahead == [e for e in sure if e.finding is Finding.FREE and e.distance > near]:
            return f", {sensor.title} sees nothing there"
    return ""
