"""Odometry for lidar logs that have none, by matching each scan to the one before it."""

import cmath
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from system1_agent.arbitration.world.geometry import Points
from system1_agent.vocabulary import Odometry, Pose, ScanReading, Velocity


def matched(scans: Sequence[ScanReading]) -> Iterator[Odometry]:
    position, yaw, shift, turn = 0j, 0.0, 0j, 0.0
    yield Odometry(scans[0].stamp, Pose(), Velocity())
    for before, scan in pairwise(scans):
        shift, turn = _match(_points(before), _points(scan)[::2], shift, turn)
        position, yaw = position + shift * cmath.rect(1, yaw), yaw + turn
        velocity = Velocity(shift.real, shift.imag, turn).scaled(1 / (scan.stamp - before.stamp))
        yield Odometry(scan.stamp, Pose(position.real, position.imag, yaw), velocity)


def _points(scan: ScanReading) -> Points:
    ranges = np.asarray(scan.ranges)
    bearings = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
    is_valid = (ranges > 0.4) & (ranges < 12)
    return np.asarray(ranges[is_valid] * np.exp(1j * bearings[is_valid]))


def _match(target: Points, points: Points, shift: complex, turn: float) -> tuple[complex, float]:
    """Point-to-line ICP, from the last motion as its first guess."""
    along = np.roll(target, -3) - np.roll(target, 3)
    normals = 1j * along / np.abs(along)
    for scale in (0.2, 0.1, 0.1, 0.05, 0.05, 0.03, 0.03):
        moved = points * cmath.rect(1, turn) + shift
        nearest = np.abs(moved[:, None] - target).argmin(axis=1)
        normal, offset = normals[nearest], target[nearest] - moved
        errors = (offset * normal.conj()).real
        weights = (np.abs(offset) < 0.5) / (1 + (errors / scale) ** 2)
        rows = np.array([normal.real, normal.imag, (1j * (moved - shift) * normal.conj()).real])
        step = np.linalg.solve(rows * weights @ rows.T + 0.1 * np.eye(3), rows * weights @ errors)
        shift, turn = shift + complex(*step[:2]), turn + float(step[2])
    return shift, turn
