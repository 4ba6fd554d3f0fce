"""Finds a depth camera's height and tilt from the floor, which alone stays put while it moves."""

from __future__ import annotations

import math

import numpy as np

from .fitting import SIGMAS, Array, Estimate

FRAMES, POINTS, TRIES = 40, 4000, 300
NEAR = 2.5  # m; further out, depth is too rough
THICKNESS = 0.012  # m
LEAST_SHARE = 0.03  # of the points, that the floor must have
MOST_TILT = 1.0  # rad between the floor and where the mount expects it
SYSTEMATIC = (0.003, 0.003, 0.003)  # m and rad: a lens's errors are the same in every frame


def fit_floor(frames: list[Array], up: Array) -> list[Estimate] | None:
    """The height, the roll and the pitch; None if no floor is seen."""
    frames = [each[:, np.linalg.norm(each, axis=0) < NEAR] for each in frames]
    frames = frames[:: len(frames) // FRAMES + 1]
    if sum(each.shape[1] for each in frames) < TRIES:
        return None
    random = np.random.default_rng(0)
    points = np.hstack(frames).T
    # By area, or else the many points on the robot's own deck would outweigh the floor.
    areas = np.minimum(np.square(points, dtype=float).sum(axis=1), 1.0)
    points = random.choice(points, POINTS, p=areas / areas.sum())
    ranks = (POINTS * random.random((3, TRIES)) ** 3).astype(int)  # the lowest are likeliest
    a, b, c = points[np.argsort(points @ up)][ranks]
    normals = np.cross(b - a, c - a)
    normals *= (np.sign(normals @ up) / (np.linalg.norm(normals, axis=1) + 1e-12))[:, None]
    heights = (points @ normals.T - (a * normals).sum(axis=1)).T
    # A deck is flat and stays put too, but the floor shows below it.
    scores = (np.abs(heights) < THICKNESS).mean(axis=1) - 5 * (heights < -0.05).mean(axis=1)
    scores[(normals @ up < math.cos(MOST_TILT)) | ((a * normals).sum(axis=1) > -0.02)] = 0
    if scores.max() < LEAST_SHARE:
        return None
    normal = normals[scores.argmax()]
    plane = np.append(normal, -a[scores.argmax()] @ normal)
    planes = np.array([found for each in frames if (found := _refined(each, plane)) is not None])
    if len(planes) < 5:
        return None
    x, y, z, height = planes.T
    roll = math.atan2(normal[1], normal[2])  # the frames' rolls may lie on both sides of pi
    rolls = roll + np.angle((z + 1j * y) * np.exp(-1j * roll))
    return [
        Estimate(float(np.median(each)), SIGMAS * float(each.std()) / len(each) ** 0.5 + least)
        for each, least in zip((height, rolls, -np.arcsin(x)), SYSTEMATIC, strict=True)
    ]


def _refined(points: Array, plane: Array) -> Array | None:
    """The normal and the sensor's height, from the points of one frame that are near that plane."""
    for thickness in (2 * THICKNESS, THICKNESS, THICKNESS, THICKNESS / 2):
        floor = points[:, np.abs(plane[:3] @ points + plane[3]) < thickness]
        if floor.shape[1] < 20:
            return None
        spreads, axes = np.linalg.eigh(np.cov(floor))
        if spreads[1] < 0.05**2:  # a strip, such as the foot of a wall
            return None
        normal = axes[:, 0] * np.sign(axes[:, 0] @ plane[:3])
        plane = np.append(normal, -normal @ floor.mean(axis=1))
    return plane
