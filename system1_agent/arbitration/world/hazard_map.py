"""The map of hazards round the robot. It hands each judgment to the update for its kind."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ...settings import Settings
from ...vocabulary import Finding, Judgment, Sense
from ..safety.footprint import Footprint
from .bumper_update import update_from_bumper
from .camera_update import CameraUpdate
from .depth_update import DepthUpdate
from .geometry import Place, joined
from .hazard_store import Confirmed, HazardStore, non_empty
from .hazards import Hazard
from .lidar_update import update_from_lidar
from .moving_objects import MovingObjects
from .operator_release import RADIUS, OperatorReleases
from .pose_tracker import PoseTracker
from .projection import Observation, touched
from .seen_ground import SeenGround
from .sonar_update import SonarUpdate, is_single_beam
from .verdict_release import VerdictRelease

IMPACT_WIDTH = 1.2  # rad of the rim


@dataclass
class HazardMap:
    store: HazardStore = field(default_factory=HazardStore)
    seen_ground: SeenGround = field(default_factory=SeenGround)
    cameras: CameraUpdate = field(default_factory=CameraUpdate)
    moving: MovingObjects = field(default_factory=MovingObjects)
    _depth: DepthUpdate = field(default_factory=DepthUpdate)
    _sonars: SonarUpdate = field(default_factory=SonarUpdate)

    @property
    def hazards(self) -> list[Hazard]:
        current = [hazard for found in self.store.current.values() for hazard in found]
        return current + self.store.memory.hazards

    def take(self, seen: Observation, settings: Settings, tracker: PoseTracker) -> None:
        store, sensor, sense = self.store, settings.sensors[seen.sensor], seen.judgment.sense
        if sense is Sense.OBJECT:
            # A detector shows no ground free, so it could never clear a memory.
            store.current[seen.sensor] = seen.hazards
            return
        travel_error = 0.0 if tracker.measured else settings.robot.speed_error
        if sensor.sees_motion:
            self.moving.follow(seen, tracker.velocity, travel_error)
        store.join_group(seen.judgment, sensor)
        if sense is not Sense.FLOOR:
            self.seen_ground.add(seen, settings)
        is_unconfirmed = any(sector.confidence < seen.sure for sector in seen.sectors)
        if sense is Sense.VISION:
            senses = {each.sense for each in settings.sensors.values()}
            measures_drops = not senses.isdisjoint((Sense.FLOOR, Sense.DEPTH))
            self.cameras.apply(store, seen, self._depth, measures_drops=measures_drops)
        elif sense is Sense.DEPTH:
            moving = joined([thing.points for thing in self.moving.found])
            self._depth.apply(store, seen, settings, self.cameras.by_operator, moving)
        elif sense is Sense.RANGE and sensor.has_false_echoes and is_unconfirmed:
            store.current[seen.sensor] = seen.hazards  # it slows the robot, and changes no memory
        elif is_single_beam(store, seen):
            self._sonars.apply(store, seen, travel_error)
        else:
            update_from_lidar(store, seen)

    def take_touch(self, judgment: Judgment, place: Place, body: Footprint) -> None:
        update_from_bumper(self.store, judgment, place, body)

    def remember_impact(self, sensor: str, direction: float, place: Place, body: Footprint) -> None:
        points = place.to_fixed(touched(body, direction, IMPACT_WIDTH))
        self.store.memory.add(Hazard(sensor, Sense.MOTION, Finding.OBSTACLE, 1.0, points), place)

    def lose(self, sensor: str, place: Place) -> None:
        """The sensor has failed or cannot tell, so what it last found is out of view."""
        self._lose_view(sensor)
        self.store.remember_current(sensor, place)

    def ignore(self, sensor: str) -> None:
        self._lose_view(sensor)
        self.store.drop_current(sensor)

    def forget(self) -> None:
        """For a robot that has been carried elsewhere."""
        self._keep_only(lambda _: False)
        self.cameras.by_operator = OperatorReleases()

    def reset(self) -> None:
        """Forgets all but the drops."""
        self._keep_only(lambda hazard: hazard.may_be_drop)
        self.cameras.by_operator = OperatorReleases()

    def release(self, place: Place, *, drop: bool) -> None:
        """Forgets remembered obstacles, and disbelieves the cameras round their nearest hazard.

        With `drop` the same goes for what a camera takes for a drop there. A measured one stays.
        """

        def stays(hazard: Hazard) -> bool:
            return hazard.is_measured_drop or (hazard.may_be_drop and not drop)

        seen = joined([h.points for h in self.hazards if h.is_releasable and not stays(h)])
        self._keep_only(lambda hazard: hazard.may_be_drop)
        store, releases = self.store, self.cameras.by_operator
        if len(seen):
            spot = complex(seen[np.abs(seen - place.position).argmin()])
            releases.add(spot, place, drop=drop)
            store.memory.discard(lambda h: (np.abs(h.points - spot) <= RADIUS) & (not stays(h)))

        def unreleased(found: list[Hazard]) -> list[Hazard]:
            return non_empty(releases.without(h, place) if h.is_releasable else h for h in found)

        store.current = {sensor: unreleased(found) for sensor, found in store.current.items()}
        for sensor, last in store.confirmed.items():
            store.confirmed[sensor] = last._replace(hazards=unreleased(last.hazards))

    def release_by_verdict(self, release: VerdictRelease | None) -> None:
        """It takes the place of the last one."""
        self.cameras.by_verdict, store = release, self.store
        if release:
            store.memory.discard(release.covers)
            store.current[release.sensor] = release.without(store.current.get(release.sensor, []))
            if last := store.confirmed.get(release.sensor):
                store.confirmed[release.sensor] = last._replace(
                    hazards=release.without(last.hazards)
                )

    def _lose_view(self, sensor: str) -> None:
        for views in (self.seen_ground, self._depth, self.moving):
            views.lose(sensor)

    def _keep_only(self, stays: Callable[[Hazard], bool]) -> None:
        self.store.memory.keep_only(stays)
        self._sonars.free_space.clear()
        self.cameras.by_verdict = None
        for sensor, (hazards, place) in self.store.confirmed.items():
            self.store.confirmed[sensor] = Confirmed(list(filter(stays, hazards)), place)
