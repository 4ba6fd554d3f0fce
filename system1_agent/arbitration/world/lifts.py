"""Tells from a depth sensor that the robot is carried: floor neither vanishes nor appears."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...vocabulary import Finding
from .depth_update import AT_REST, INTO_A_HOLE, SAME_BODY, was_floor
from .geometry import FixedPose, joined
from .hazard_map import HazardMap
from .hazards import Stage
from .projection import Observation
from .seen_ground import UNLIMITED

ALOFT = 0.3  # s without floor that no bump explains, and that it takes to be put down


@dataclass
class Lifts:
    aloft: dict[str, float] = field(default_factory=dict)  # since when, by each sensor
    # Where each sensor shows no floor, as it also does right before an edge; and from and to when.
    _floorless: dict[str, tuple[FixedPose, float, float]] = field(default_factory=dict)

    def carried_until(self, seen: Observation, known: HazardMap) -> float | None:
        name, now = seen.sensor, seen.judgment.captured
        since = self.aloft.pop(name, None)
        if is_aloft(seen, known, since is not None):
            since = self.aloft[name] = now if since is None else since
            return now + ALOFT if now - since > ALOFT else None
        pose, first, last = self._floorless.pop(name, (seen.pose, now, now))
        if seen.pose.moved_from(pose) >= AT_REST:
            pose, first, last = seen.pose, now, now
        if _is_floorless(seen):
            self._floorless[name] = pose, first, now
        elif last > first and not _is_level(seen):  # as it is lowered, floor comes back in parts
            self._floorless[name] = pose, first, last
        elif last - first > ALOFT:
            return now + ALOFT
        return None


def is_aloft(seen: Observation, known: HazardMap, was_aloft: bool) -> bool:
    """Whether all floor has vanished, under a robot at rest or where it was measured."""
    if not _is_floorless(seen):
        return False
    last = known.table.of(Stage.FOUND, seen.sensor)
    is_at_rest = any(seen.pose.moved_from(hazard.pose) < AT_REST for hazard in last)
    is_sudden = is_at_rest and not any(hazard.may_be_drop for hazard in known.hazards)
    drops = [each for each in seen.sectors if each.finding is Finding.DROP]
    had_floor = (was_floor(seen, known.ground, e, e.near + SAME_BODY) for e in drops[::3])
    return was_aloft or is_sudden or (sum(had_floor) > 1 and not _has_reached_edge(seen, known))


def _is_floorless(seen: Observation) -> bool:
    floor = (e for e in seen.sectors if e.finding is not Finding.OBSTACLE and e.distance > e.near)
    return any(each.finding is Finding.DROP for each in seen.sectors) and not any(floor)


def _is_level(seen: Observation) -> bool:
    """No edge lies where the floor begins, and over a third of the sectors show a stretch."""
    short = [each for each in seen.sectors if each.distance <= each.near + SAME_BODY]
    has_edge = any(each.finding is Finding.DROP for each in short)
    floor = (each for each in seen.sectors if each.finding is Finding.FREE and each not in short)
    return not has_edge and 3 * len(list(floor)) > len(seen.sectors)


def _has_reached_edge(seen: Observation, known: HazardMap) -> bool:
    """Whether one that it found on the way here lies where the floor should begin, or nearer."""
    edges = (h for h in known.table.of(Stage.REMEMBERED) if h.is_measured_drop)
    points = joined([h.points[h.travelled < seen.pose.travelled - AT_REST] for h in edges])
    wedges = seen.wedges
    until = wedges.floor_begins + INTO_A_HOLE[0] - wedges.far
    return bool(wedges.hold(points, near=UNLIMITED, far=until).any())
