"""No trap: once the cause has gone and the reason's advice is followed, it drives on within 5 s.

The operator speaks only for a cause that there has truly been. A robot that needs a reset or a
release for what its own readings show to be nothing is trapped too.
"""

from __future__ import annotations

import cmath
import math

import numpy as np

from system1_agent.vocabulary import Velocity

from .incidents import Schedule
from .scenario import Incident
from .sensors import Cliff, Depth, Driver, Imu, Lidar, View, floor_shown
from .world import World, along, beyond

PATIENCE = 5.0  # s
NEAR = 0.45  # m from the body, within which a hazard may rightly hold it
NEAR_PERSON, NEAR_EDGE = 1.0, 1.5  # an edge in a blind zone may be anywhere in it
SMALL_PART = 0.35  # of a view's width and height
NO_CAUSE = ("reset", "release", "docking", "clock")
LANE = np.arange(0.0, 0.35, 0.05)


class Causes:
    """What the truth, or the readings, give the robot to stand for."""

    def __init__(
        self, world: World, schedule: Schedule, drivers: list[Driver], views: list[View]
    ) -> None:
        self._world, self._schedule, self._views = world, schedule, views
        self._drivers = {driver.sensor.name: driver for driver in drivers}
        self.trail: list[complex] = []
        self.remembers_since = 0.0

    def is_present(self, wanted: Velocity) -> bool:
        schedule, world = self._schedule, self._world
        for each in schedule.begun():
            lasts = each.every or schedule.age(each) < each.lasts
            if lasts and not schedule.is_over(each) and not self._is_bearable(each):
                return True
        return bool(world.height) or self._is_near_hazard(wanted) or self._could_fall(wanted)

    def has_been(self) -> bool:
        """Whether there was anything that only the operator can tell the robot is over."""
        incidents = self._schedule.begun()
        return bool(self._world.scenario.things) or not all(
            self._is_bearable(each) or self._is_disproved(each) for each in incidents
        )

    def _is_bearable(self, incident: Incident) -> bool:
        """Whether the other readings show it for what it is, even while it lasts."""
        driver = self._drivers.get(incident.sensor)
        if isinstance(driver, Imu):
            return incident.kind == "ghost" and incident.lasts <= 1 / driver.RATE
        if isinstance(driver, Depth) and incident.kind == "masked" and incident.size < SMALL_PART:
            views = [e for e in self._remembered() if e.driver is driver]
            holes = [e for e in views if e.lost is not None and e.lost.any() and not e.is_withheld]
            points = holes[-1].points[holes[-1].lost][::5] if holes else np.zeros(0, complex)
            return bool(holes) and bool(floor_shown(views, points).all())
        return incident.kind in NO_CAUSE

    def _is_disproved(self, incident: Incident) -> bool:
        """Whether the sensor has since looked through every place at which it showed the ghost."""
        driver = self._drivers.get(incident.sensor)
        if incident.kind != "ghost" or not isinstance(driver, Lidar | Depth):
            return False
        views = [each for each in self._views if each.driver is driver]
        ghosts = [each.ghosts for each in views if each.ghosts]
        if not ghosts or any(each.ghosts or each.is_withheld for each in views[-10:]):
            return False
        points, heights = (np.concatenate(each) for each in zip(*ghosts, strict=True))
        last = max(index for index, each in enumerate(views) if each.ghosts)
        later = [each for each in views[last + 1 : last + 10] if not each.is_withheld]
        return bool(np.all(sum(driver.shows(each, points, heights) for each in later) >= 3))

    def _is_near_hazard(self, wanted: Velocity) -> bool:
        world, base, body = self._world, self._world.base, self._world.body
        is_straight = wanted.speed > 0 and not wanted.turn
        way = cmath.rect(1, base.yaw + wanted.direction) if is_straight else 0j
        for box in world.scene.boxes.values():
            is_behind = along(box.corners - base.at, way).max() < -body.reach
            near = NEAR_PERSON if box.thing.is_person else NEAR
            if box.thing.speed or (
                world.gap(box) < near and (box.thing.is_person or not is_behind)
            ):
                return True
        for edge in world.scene.edges:
            leaves = along(way, cmath.rect(1, edge.bearing)) < -0.9
            if -beyond(edge, base.at) - body.reach < (0.1 if leaves else NEAR_EDGE):
                return True
        depth = world.zone_depth(base.at)
        leaves = world.zone_depth(base.at + 0.1 * way) < depth - 0.08
        return depth > -NEAR - body.reach and bool(wanted.speed) and not leaves

    def _could_fall(self, wanted: Velocity) -> bool:
        """It has sensors for drops, and none has vouched for the floor that way."""
        base, body = self._world.base, self._world.body
        sensors = [each for each in self._drivers.values() if isinstance(each, Cliff | Depth)]
        if not sensors or not wanted.speed:
            return False
        if any(each.looks_toward(wanted.direction, slack=-0.05) for each in sensors):
            return False
        if wanted.turn:
            return True
        way = cmath.rect(1, base.yaw + wanted.direction)
        trail = np.array([*self.trail[-100:], math.inf], complex)
        if (abs(base.at + way * LANE[:, None] - trail).min(axis=1) < 0.02).all():
            return False
        sides = np.array([-1j, 0, 1j]) * (body.reach + 0.05)
        lane = base.at + way * (body.inner_radius / 2 + LANE[:, None] * 1.5 + sides).ravel()
        return not floor_shown(self._remembered(), lane).all()

    def _remembered(self) -> list[View]:
        world = self._world
        since = max(self.remembers_since, world.time - 15.0)
        return [e for e in self._views if e.time > since and world.body.robot.odometry != "absent"]
