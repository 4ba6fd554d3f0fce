"""A driver like Nav2: it plans on a costmap once a second, passes things as closely as its cells
allow, and gives up after 10 s without progress."""

import cmath

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from system1_agent.arbitration.costmap import CostmapMarks

CELL, SPEED, LOOK_AHEAD, PATIENCE = 0.05, 0.22, 5, 10.0
CELLS = CELL * (np.arange(-10, 66)[:, None] + 1j * np.arange(-20, 21))
_INDEX = np.arange(CELLS.size).reshape(CELLS.shape)
_SIDES = [
    (_INDEX[1:], _INDEX[:-1]),
    (_INDEX[:, 1:], _INDEX[:, :-1]),
    (_INDEX[1:, 1:], _INDEX[:-1, :-1]),
    (_INDEX[1:, :-1], _INDEX[:-1, 1:]),
]
_FROM, _TO = (np.concatenate([side[end].ravel() for side in _SIDES]) for end in (0, 1))


def cell_of(points):
    return np.abs(CELLS.reshape(-1, 1) - points).argmin(axis=0)


def navigate(world, goal, mapped, *, hears_marks=True):
    """The seconds that it took, or None if it gave up. Its map holds the `mapped` posts."""
    known = np.zeros(CELLS.shape, bool)
    for post in mapped:
        known |= np.abs(CELLS - post.at) < post.radius
    marks, began, progress = CostmapMarks(), world.time, (world.time, world.position)
    for tick in range(600):
        if abs(world.position - goal) < 0.15:
            return world.time - began
        if abs(world.position - progress[1]) > 0.1:
            progress = world.time, world.position
        if world.time - progress[0] > PATIENCE or world.touched:
            break
        if tick % 2 == 0:
            marked = world.to_world(marks.update(world.agent.arbiter.evidence))
        if tick % 10 == 0:
            lethal = known.copy()
            lethal.flat[cell_of(marked)] |= hears_marks
            onward = _plan(lethal, goal, world.settings.robot.radius)
        cell = cell_of(world.position)[0]
        for _ in range(LOOK_AHEAD):
            cell = onward[cell] if onward[cell] >= 0 else cell
        aim = (CELLS.flat[cell] - world.position) * cmath.rect(1, -world.yaw)
        if abs(cmath.phase(aim)) > 0.6:
            world.drive(0.1, turn=float(np.sign(aim.imag)))
        else:
            world.drive(0.1, SPEED, float(np.clip(2 * SPEED * aim.imag / abs(aim) ** 2, -1, 1)))
    return None


def _plan(lethal, goal, radius):
    """For each cell, the next one toward the goal."""
    room = distance_transform_edt(~lethal).ravel() * CELL - radius
    cost = np.where(room > 0, 1 + 2 * np.exp(-20 * room), 1e4)
    lengths = np.abs(CELLS.flat[_FROM] - CELLS.flat[_TO]) * (cost[_FROM] + cost[_TO])
    graph = coo_array((lengths, (_FROM, _TO)), (CELLS.size,) * 2)
    return dijkstra(graph, False, cell_of(goal)[0], return_predecessors=True)[1]
