"""The hazards that an arbiter knows of, for the one that is started in its place."""

from __future__ import annotations

import numpy as np

from ...vocabulary import Handover, KeptHazard, Sense, Velocity
from .evidence import Evidence
from .hazards import Hazard

WITHIN = 1.5  # m of the robot
MOST_POINTS = 60  # of one hazard
RUNS_ON = 0.8  # s: the handover's own age, and a base's usual command timeout


def hand_over(evidence: Evidence, *, wandering: bool) -> Handover:
    pose, sure, kept = evidence.tracker.pose, evidence.settings.confidence.sure, []
    for hazard in evidence.hazard_map.hazards:
        is_known = hazard.confidence >= sure or (hazard.may_be_drop and hazard.is_releasable)
        # A ranger will see its obstacle again. A depth sensor's may be in the blind zone by then.
        if is_known and (hazard.may_be_drop or hazard.remembered or hazard.sense is Sense.DEPTH):
            points = pose.to_robot(hazard.points)
            points = points[np.abs(points).argsort()[:MOST_POINTS]]
            pairs = points[np.abs(points) < WITHIN].view(np.float64).round(2).tolist()
            kept += [KeptHazard(hazard.sensor, hazard.sense, hazard.finding, tuple(pairs))]
    hazards = tuple(hazard for hazard in kept if hazard.points)
    moving = evidence.tracker.momentum if hazards else Velocity()
    return Handover(
        wandering, hazards, Velocity(*(round(v, 2) for v in (moving.x, moving.y, moving.turn)))
    )


def take_over(handover: Handover, evidence: Evidence) -> None:
    """The robot went on for a while that nobody knows."""
    pose, moving, envelope = evidence.tracker.pose, handover.velocity, evidence.envelope
    for kept in handover.hazards:
        if kept.sensor in evidence.sensors:
            points = pose.to_fixed(np.array(kept.points, np.float64).view(np.complex128))
            hazard = Hazard(kept.sensor, kept.sense, kept.finding, 1.0, points, pose)
            evidence.hazard_map.table.remember(hazard, pose)
    duration = RUNS_ON + moving.speed / (2 * envelope.robot.braking)
    evidence.hazard_map.blur(pose, pose.along(moving, duration), envelope.footprint)
