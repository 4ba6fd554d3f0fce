"""The drops that an arbiter knows of, for the one that is started in its place."""

from __future__ import annotations

import numpy as np

from ...vocabulary import Handover, KeptHazard, Velocity
from .evidence import Evidence
from .geometry import Place, joined
from .hazards import Hazard

WITHIN = 1.5  # m of the robot
MOST_POINTS = 60  # of one hazard
RUNS_ON = 0.8  # s: the handover's own age, and a base's usual command timeout
STEP = 0.04


def hand_over(evidence: Evidence, *, wandering: bool) -> Handover:
    place, sure, kept = evidence.tracker.place, evidence.settings.confidence.sure, []
    for hazard in evidence.hazard_map.hazards:
        if hazard.may_be_drop and (hazard.is_releasable or hazard.confidence >= sure):
            points = place.to_robot(hazard.points)
            points = points[np.abs(points).argsort()[:MOST_POINTS]]
            pairs = points[np.abs(points) < WITHIN].view(np.float64).round(2).tolist()
            kept += [KeptHazard(hazard.sensor, hazard.sense, hazard.finding, tuple(pairs))]
    hazards = tuple(hazard for hazard in kept if hazard.points)
    moving = evidence.tracker.momentum if hazards else Velocity()
    return Handover(
        wandering, hazards, Velocity(*(round(v, 2) for v in (moving.x, moving.y, moving.turn)))
    )


def take_over(handover: Handover, evidence: Evidence) -> None:
    """The robot went on for a while that nobody knows, so a drop is put everywhere it can be."""
    place, moving, envelope = evidence.tracker.place, handover.velocity, evidence.envelope
    duration = RUNS_ON + moving.speed / (2 * envelope.robot.braking)
    steps = min(int((moving.speed + abs(moving.turn) * WITHIN / 3) * duration / STEP), 50) + 1
    ends = [Place().after(moving, time) for time in np.linspace(0, duration, steps).tolist()]
    for kept in handover.hazards:
        if kept.sensor not in evidence.sensors:
            continue
        points = np.array(kept.points, np.float64).view(np.complex128)
        points = joined([end.to_robot(points) for end in ends])
        # What would lie under the robot is at its rim instead: it has not fallen.
        under = np.abs(points) < envelope.footprint.inner_radius
        points = points[~under] if not under.all() else envelope.footprint.rim(np.angle(points))
        hazard = Hazard(kept.sensor, kept.sense, kept.finding, 1.0, place.to_fixed(points))
        evidence.hazard_map.store.memory.add(hazard, place)
