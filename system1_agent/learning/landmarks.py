"""A few examples that stand for all: whatever is far from each of them is unfamiliar."""

from __future__ import annotations

import numpy as np

from .calibration import Array

LANDMARKS = 64
MARGIN = 1.2  # beyond the held-out examples' distance from the nearest landmark


def choose_landmarks(seen: Array) -> Array:
    """Each is the furthest from those before."""
    chosen, nearest = [0], _apart(seen, seen[0])
    while len(chosen) < min(LANDMARKS, len(seen)):
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, _apart(seen, seen[chosen[-1]]))
    return seen[chosen]


def from_nearest(seen: Array, landmarks: Array) -> Array:
    return np.asarray(np.min([_apart(seen, each) for each in landmarks], 0))


def familiar_within(held_out_distances: Array) -> float:
    return MARGIN * float(np.quantile(held_out_distances, 0.95))


def _apart(seen: Array, landmark: Array) -> Array:
    return np.asarray(np.linalg.norm(seen - landmark, axis=1))
