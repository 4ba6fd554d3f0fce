"""The conditions of the rules about ground of which nothing is known.

Such ground is neither clear nor blocked: the robot creeps over it, or stands if it could fall.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator

import numpy as np

from ...vocabulary import Authority, Finding, Judgment, Sense, wrap
from ..world.geometry import Floats, Mask, Points, along_arc
from ..world.projection import spot_of
from ..world.sensor_state import SensorState
from .sensor_checks import failed_guards
from .situation import RESUME_ROOM, Limit, Situation

# A sector covers a direction that it all but holds, or failing that, one that it is close to.
COVERS_WITHIN = (math.radians(6), math.radians(30))
CLIFF_WITHIN = math.radians(50)
EDGE_MARGIN = 0.02
STEP = 0.04  # m between the places at which the path is held against what was seen
LANE_SLACK = 0.03  # m by which a view may miss its half of the lane


def obstacle_coverage(s: Situation) -> Iterator[Limit]:
    judgments = s.evidence.valid(Sense.RANGE, Sense.DEPTH, Sense.VISION)
    if s.wanted.speed < abs(s.wanted.turn) * s.evidence.envelope.footprint.reach:
        yield from _blind_swing(s, [judgment for _, judgment in judgments])
    if not s.wanted.speed:
        return
    for within in COVERS_WITHIN:
        sights = [(_sight(s, one, judgment, within), one.name) for one, judgment in judgments]
        sight, name = max(sights, default=(-math.inf, ""))
        if sight > -math.inf:
            # A short-sighted ranger could never keep the whole margin, and must still be usable.
            room = max(sight - s.settings.robot.margin, sight / 2)
            if room < math.inf:
                title = s.evidence.sensors[name].title
                yield Limit(s.braking_for(room), f"{title} sees only {sight:.2f} m ahead", name)
            yield from _unseen_path(s, [judgment for _, judgment in judgments])
            return
    if not _is_left_to_failed_sensor(s):
        yield Limit(_blind_scale(s), "no sensor looks that way")


def drop_coverage(s: Situation) -> Iterator[Limit]:
    sensors = s.evidence.sensors.values()
    if not s.wanted.speed or not any(
        sensor.sense in (Sense.FLOOR, Sense.DEPTH) and sensor.counts for sensor in sensors
    ):
        return
    limits = list(_cliff_sensors_lead(s))
    yield from limits
    if limits or s.settings.robot.no_drops:
        return
    if _depth_looks_that_way(s) or _is_left_to_failed_sensor(s):
        return
    yield Limit(_blind_scale(s), "no sensor looks for drops that way")
    if not s.interlocks.overridden:
        crossed = s.evidence.crossed(s.wanted, s.horizon + 2 * RESUME_ROOM, or_seen=True)
        reason = (
            "no sensor looks for drops that way, and it has not just crossed that ground or seen it"
        )
        yield Limit(s.braking_for(crossed), reason)


def released_ground(s: Situation) -> Iterator[Limit]:
    """A camera often calls a real edge an obstacle, and nothing else would find it."""
    evidence = s.evidence
    reach = evidence.envelope.footprint.reach + s.horizon
    is_near = s.wanted.speed and evidence.hazard_map.is_released(
        s.now, evidence.tracker.pose, reach
    )
    if is_near and not evidence.valid(Sense.FLOOR):
        reason = "it is on released ground, and no cliff sensor measures drops"
        yield Limit(s.capped_at(s.settings.robot.creep_speed), reason)


def _depth_looks_that_way(s: Situation) -> bool:
    """Where it then finds no floor, the rules `drop` and `unseen_floor` take over."""
    sectors = (each for _, judgment in s.evidence.valid(Sense.DEPTH) for each in judgment.sectors)
    return any(abs(wrap(each.bearing - s.wanted.direction)) < each.width for each in sectors)


def _cliff_sensors_lead(s: Situation) -> Iterator[Limit]:
    direction, pose = s.wanted.direction, s.evidence.tracker.pose
    for sensor, judgment in s.evidence.valid(Sense.FLOOR):
        for sector in judgment.sectors:
            spot = spot_of(judgment, sector)
            is_ahead = abs(wrap(cmath.phase(spot) - direction)) < CLIFF_WITHIN
            if is_ahead and sector.finding is not Finding.UNKNOWN:
                ahead = pose.to_robot(sensor.pose.to_fixed(spot)) * cmath.rect(1, -direction)
                lead = ahead.real - s.evidence.envelope.wheel_reach
                reason = f"{sensor.title} looks only {lead:.2f} m ahead of the wheels"
                yield Limit(s.braking_for(lead - EDGE_MARGIN), reason, sensor.name)


def _unseen_path(s: Situation, judgments: list[Judgment]) -> Iterator[Limit]:
    """A view must reach each half of the lane, all along the path.

    Not its whole width: no cone covers that near its tip, and the robot would creep at each start.
    """
    robot, body, direction = s.settings.robot, s.evidence.envelope.footprint, s.wanted.direction
    if s.wanted.speed <= robot.blind_speed or _is_left_to_failed_sensor(s):
        return
    ahead = cmath.rect(1, -direction)
    front = max(body.extent(direction), *((complex(j.x, j.y) * ahead).real for j in judgments))
    travel = np.arange(STEP, s.horizon + robot.margin + 2 * STEP, STEP)
    quarter = body.aside(direction) / 2
    points = _lane(s, front + travel, quarter)
    ground = s.evidence.hazard_map.ground
    covered = ground.is_clear(points.ravel(), quarter + LANE_SLACK, s.now, robot.creep_speed)
    faced, shown = (_length(travel, mask.reshape(-1, len(travel))) for mask in covered)
    if faced < math.inf:
        scale = max(s.braking_for(faced - robot.margin), _scale_for(s, robot.blind_speed))
        yield Limit(scale, f"its path leaves what the sensors have seen after {faced:.2f} m")
    if shown < faced:
        creep = _scale_for(s, max(robot.blind_speed, robot.creep_speed))
        reason = "the floor just ahead is too near for the sensors, and was not seen before"
        yield Limit(max(s.braking_for(shown - robot.margin), creep), reason)


def _lane(s: Situation, travel: Floats, quarter: float) -> Points:
    """The middles of the lane's two halves in the fixed frame: a row for each half and start."""
    # A tighter circle would hide inside the body, which still sweeps new ground.
    most = 1 / s.evidence.envelope.footprint.reach
    curvature = max(-most, min(most, s.wanted.turn / s.wanted.speed))
    middle = along_arc(travel, curvature)
    side = 1j * quarter - quarter * curvature * middle  # which turns with the path
    halves = np.array([middle + side, middle - side]) * cmath.rect(1, s.wanted.direction)
    return np.concatenate([start.to_fixed(halves) for start in s.starts])


def _length(travel: Floats, covered: Mask) -> float:
    whole = covered.all(axis=0)
    return math.inf if whole.all() else float(travel[whole.argmin()]) - STEP


def _is_left_to_failed_sensor(s: Situation) -> bool:
    """A failed sensor's side is not blind but forbidden, by a rule that the override suspends."""
    return any(
        s.interlocks.overridden
        or (sensor.settings.required and sensor.settings.authority is Authority.STOP)
        for sensor in failed_guards(s)
    )


def _blind_scale(s: Situation) -> float:
    return 0.0 if s.explores else _scale_for(s, s.settings.robot.blind_speed)


def _scale_for(s: Situation, speed: float) -> float:
    return min(max(speed, s.settings.robot.min_speed) / s.wanted.speed, 1.0) if speed else 0.0


def _blind_swing(s: Situation, judgments: list[Judgment]) -> Iterator[Limit]:
    """In a tight turn, the flanks of a robot that is not round move sideways."""
    envelope, robot = s.evidence.envelope, s.settings.robot
    lever = math.sqrt(max(envelope.footprint.reach**2 - envelope.footprint.inner_radius**2, 0.0))
    if envelope.footprint.is_round or abs(s.wanted.turn) * lever <= robot.blind_speed:
        return
    sectors = [each for j in judgments for each in j.sectors if each.finding is not Finding.UNKNOWN]
    for side in (math.pi / 2, -math.pi / 2):
        if not any(abs(wrap(e.bearing - side)) <= e.width / 2 + COVERS_WITHIN[1] for e in sectors):
            rate = max(robot.blind_speed / lever, envelope.least_turn_rate)
            scale = min(rate / abs(s.wanted.turn), 1.0) if robot.blind_speed else 0.0
            yield Limit(scale, "no sensor looks where its corners swing")
            return


def _sight(s: Situation, sensor: SensorState, judgment: Judgment, within: float) -> float:
    """How far beyond the body it sees the wanted way; minus infinity if it looks elsewhere."""
    direction, sure = s.wanted.direction, s.settings.confidence.sure
    farthest = -math.inf
    # Quicker than `wrap`, which at each step would be called for all of a lidar's sectors.
    behind = math.pi - direction
    ahead = [
        e
        for e in judgment.sectors
        if abs((e[1] + behind) % math.tau - math.pi) <= e[2] / 2 + within
    ]
    for finding, _, _, distance, confidence, _ in ahead:
        if finding is not Finding.UNKNOWN:
            # Where a hazard or a doubt ends the sight, that has a rule of its own.
            is_open = finding is Finding.FREE and confidence >= sure
            farthest = max(farthest, distance if is_open else math.inf)
    if math.isinf(farthest):
        return farthest
    origin = sensor.pose.to_fixed(complex(judgment.x, judgment.y))
    offset = s.evidence.tracker.pose.to_robot(origin) * cmath.rect(1, -direction)
    return farthest + offset.real - s.evidence.envelope.footprint.extent(direction)
