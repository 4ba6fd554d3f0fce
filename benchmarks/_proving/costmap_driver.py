"""A driver like Nav2: it plans on a costmap once a second, passes things within a centimetre or
two, and gives up after 10 s without progress."""

from __future__ import annotations

import cmath
import math
from typing import Any

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from system1_agent.arbitration.world.geometry import FixedPose, Points
from system1_agent.vocabulary import Velocity

CELL, PASSING, SPEED = 0.05, 0.015, 0.22  # m, m, and m/s
LOOK_AHEAD, FURTHEST = 5, 20  # cells
PLAN_PERIOD, PATIENCE, PROGRESS = 1.0, 10.0, 0.1  # s, s, and m
CELLS: Any = CELL * (np.arange(-10, 66)[:, None] + 1j * np.arange(-20, 21))
_INDEX = np.arange(CELLS.size).reshape(CELLS.shape)
_SIDES = [
    (_INDEX[1:], _INDEX[:-1]),
    (_INDEX[:, 1:], _INDEX[:, :-1]),
    (_INDEX[1:, 1:], _INDEX[:-1, :-1]),
    (_INDEX[1:, :-1], _INDEX[:-1, 1:]),
]
_FROM, _TO = (np.concatenate([side[end].ravel() for side in _SIDES]) for end in (0, 1))


class CostmapDriver:
    def __init__(self, goal: complex, radius: float) -> None:
        self._goal, self._radius = goal, radius
        self._planned_at, self._onward = -math.inf, _INDEX.ravel()
        self._progress = math.inf, complex(math.inf)  # when it last made any, and where
        self.has_given_up = False

    def command(self, time: float, pose: FixedPose, obstacles: Points) -> Velocity:
        if abs(pose.position - self._progress[1]) > PROGRESS:
            self._progress = time, pose.position
        self.has_given_up |= time - self._progress[0] > PATIENCE
        if self.has_given_up:
            return Velocity()
        if time - self._planned_at > PLAN_PERIOD - 1e-6:
            self._planned_at, self._onward = time, self._plan(obstacles)
        aim = self._aim(pose, obstacles)
        if abs(bearing := cmath.phase(aim)) > 0.6 or not aim:
            return Velocity(turn=math.copysign(1, bearing))
        return Velocity(SPEED, turn=2 * SPEED * math.sin(bearing) / (LOOK_AHEAD * CELL))

    def _aim(self, pose: FixedPose, obstacles: Points) -> complex:
        """DWB cuts each corner of the plan that it can."""
        cells = [_cell_of(pose.position)]
        for _ in range(FURTHEST):
            cells.append(self._onward[cells[-1]] if self._onward[cells[-1]] >= 0 else cells[-1])
        aims, points = pose.to_robot(CELLS.flat[cells[LOOK_AHEAD:]]), pose.to_robot(obstacles)
        for aim in aims[:0:-1]:
            nearest = aim * np.clip((points / (aim or CELL)).real, 0, 1)
            if np.abs(points - nearest).min(initial=np.inf) > self._radius + PASSING:
                return complex(aim)
        return complex(aims[0])

    def _plan(self, obstacles: Points) -> Any:
        """For each cell, the next one toward the goal."""
        lethal = np.zeros(CELLS.shape, bool)
        lethal.flat[_cell_of(obstacles)] = True
        room = distance_transform_edt(~lethal).ravel() * CELL - self._radius
        cost = np.where(room > 0, 1 + 2 * np.exp(-20 * room), 1e4)
        lengths = np.abs(CELLS.flat[_FROM] - CELLS.flat[_TO]) * (cost[_FROM] + cost[_TO])
        graph = coo_array((lengths, (_FROM, _TO)), (CELLS.size,) * 2)
        return dijkstra(graph, False, _cell_of(self._goal), return_predecessors=True)[1]


def _cell_of(points: Points | complex) -> Any:
    """What lies outside the costmap is put on its rim."""
    steps = (np.asarray(points) - CELLS[0, 0]) / CELL
    rows, columns = np.rint(steps.real).astype(int), np.rint(steps.imag).astype(int)
    return np.ravel_multi_index((rows, columns), CELLS.shape, mode="clip")
