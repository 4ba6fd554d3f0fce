"""Stands in for a person with a joystick, who sees the room and drives about in it."""

from __future__ import annotations

import math
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.random import Generator

from system1_agent.sim.robot import Truth
from system1_agent.sim.scene import Scene, Thing
from system1_agent.vocabulary import Pose, Velocity, wrap

CELL = 0.02
LOW = 0.07  # m; things below this are sometimes overlooked
OVERLOOKS = 0.25  # of the legs
BACKS_OFF, BACKING_SPEED = 1.0, 0.15
TURN_RATE = 1.0
_AHEAD = np.arange(1, 76) * CELL


class Driver:
    """Drives a gentle arc until something is near, turns to where there is room, and goes on."""

    def __init__(self, scene: Scene, radius: float, random: Generator) -> None:
        self._random, self._half = random, scene.floor.length / 2
        tall = [thing for thing in scene.things.values() if thing.height > LOW]
        self._fits = self._room_for(radius + 0.04, scene.things.values())
        self._seems_to_fit = self._room_for(radius + 0.04, tall)
        self._heading: float | None = None
        self._backing_until = 0.0
        self._begin_leg()

    def command(self, truth: Truth) -> Velocity:
        pose = truth.pose
        if truth.touching and self._heading is None:
            self._backing_until, self._heading = truth.time + BACKS_OFF, self._way_out(pose)
        if truth.time < self._backing_until:
            return Velocity(-BACKING_SPEED)
        if self._heading is not None:
            if abs(error := wrap(self._heading - pose.yaw)) > 0.12:
                return Velocity(turn=math.copysign(TURN_RATE, error))
            self._heading = None
            self._begin_leg()
        if self._room_ahead(self._heeded, pose, pose.yaw) < self._gap:
            self._heading = self._way_out(pose)
            return Velocity()
        return self._velocity

    def _begin_leg(self) -> None:
        random = self._random
        self._velocity = Velocity(random.uniform(0.2, 0.35), turn=random.normal(0, 0.1))
        self._gap = random.uniform(0.1, 0.3)
        self._heeded = self._seems_to_fit if random.random() < OVERLOOKS else self._fits

    def _way_out(self, pose: Pose) -> float:
        headings = self._random.uniform(-math.pi, math.pi, 8).tolist()
        return float(max(headings, key=lambda heading: self._room_ahead(self._fits, pose, heading)))

    def _room_ahead(self, fits: np.ndarray, pose: Pose, heading: float) -> float:
        # The first few cells are skipped, so that it can leave a place where it came too close.
        points = complex(pose.x, pose.y) + _AHEAD[3:] * np.exp(1j * heading)
        columns, rows = self._cells(points).clip(0, len(fits) - 1).T
        return float(_AHEAD[2 + np.append(fits[rows, columns], False).argmin()])

    def _room_for(self, radius: float, things: Iterable[Thing]) -> np.ndarray:
        side = round(2 * self._half / CELL)
        free = np.pad(np.ones((side - 2, side - 2), np.uint8), 1)
        for thing in things:
            cv2.fillConvexPoly(free, self._cells(thing.outline), 0)
        return np.asarray(cv2.distanceTransform(free, cv2.DIST_L2, 5) * CELL > radius)

    def _cells(self, points: np.ndarray) -> np.ndarray:
        return np.array((np.column_stack([points.real, points.imag]) + self._half) / CELL, np.int32)
