"""What a depth camera or a point cloud adds to the map: hazards, and floor that it has measured."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ...settings import Settings
from ...vocabulary import Finding, Sense
from .geometry import NO_POINTS, Mask, Points, gaps, joined
from .hazard_store import CONFIRMED_WITHIN, SAME_THING, HazardStore, non_empty, sure_points
from .hazards import Hazard
from .operator_release import OperatorReleases
from .projection import VISION_NOISE, Observation
from .seen_ground import SeenGround

AT_REST = 0.004  # m or rad between two judgments
SAME_BODY = 0.25  # m from a moving thing's points
SAME_FACE = 0.06  # m between two sensors' points of one surface


@dataclass
class DepthUpdate:
    _floor: SeenGround = field(default_factory=SeenGround)
    _standing: dict[str, Points] = field(default_factory=dict)  # found twice running, by sensor

    def apply(
        self,
        store: HazardStore,
        seen: Observation,
        settings: Settings,
        releases: OperatorReleases,
        moving: Points,
    ) -> None:
        found = non_empty(
            releases.without(h, seen.place) if h.is_releasable else h for h in seen.hazards
        )
        last, before = store.last_confirmed(seen), store.replace(seen, found)
        store.remember_out_of_view(seen, last.hazards)
        points, standing = sure_points(found, seen.sure), self._standing.get(seen.sensor, NO_POINTS)
        shift = abs(seen.place.position - last.place.position)
        if shift + abs(seen.place.yaw - last.place.yaw) < AT_REST:
            _forget_what_has_gone(store, seen, standing[gaps(standing, points) > CONFIRMED_WITHIN])
        self._standing[seen.sensor] = points[gaps(points, before) < CONFIRMED_WITHIN]
        store.confirm(seen, [_worth_remembering(store, seen, h, moving) for h in found], before)
        self._floor.add(seen, settings, exactly=True)
        store.memory.clear(lambda h: h.sense is Sense.VISION, lambda p: seen.in_view(p, 0.0))

    def lose(self, sensor: str) -> None:
        self._floor.lose(sensor)
        self._standing.pop(sensor, None)

    def is_floor(self, points: Points, camera: Observation) -> Mask:
        """Which of a camera's points lie on floor that is measured now, or was a moment ago."""
        # The two views often begin at one line, and a camera's distances are rough.
        outward = np.exp(1j * np.angle(points - camera.place.position))
        both = np.append(points, points + VISION_NOISE * outward)
        shown = self._floor.covers(both, 0.02, camera.judgment.captured)[1]
        return np.asarray(shown.reshape(2, -1).any(axis=0))


def _forget_what_has_gone(store: HazardStore, seen: Observation, gone: Points) -> None:
    """A tall thing shows even in the floor's blind zone, so if it vanishes there, it has left."""
    gone = gone[seen.wedges.hold(gone, near=seen.wedges.near).any(axis=1)]
    store.memory.clear(
        lambda hazard: hazard.sensor == seen.sensor and hazard.finding is not Finding.DROP,
        lambda points: gaps(points, gone) < SAME_THING,
    )


def _worth_remembering(
    store: HazardStore, seen: Observation, hazard: Hazard, moving: Points
) -> Hazard:
    """Not what moves on, nor what a lidar sees, which can still clear it from close by."""
    if hazard.finding is Finding.DROP:
        # Where no floor shows before a low thing, its top can pass for floor that then falls.
        things = joined([h.points for h in seen.hazards if h.finding is Finding.OBSTACLE])
        return hazard.only(gaps(hazard.points, things) > SAME_FACE)
    stays = gaps(hazard.points, moving) > SAME_BODY
    if hazard.finding is Finding.OBSTACLE:
        lidars = (name for name, group in store.groups.items() if group.type == "scan")
        others = sure_points((h for name in lidars for h in store.current.get(name, ())), seen.sure)
        stays &= gaps(hazard.points, others) > SAME_FACE
    return hazard.only(np.asarray(stays))
