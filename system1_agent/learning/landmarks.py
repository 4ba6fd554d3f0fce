"""A few examples that stand for all: whatever is far from each of them is unfamiliar."""

from __future__ import annotations

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from .calibration import Array
from .holdout import block_folds

LANDMARKS = 64
MARGIN = 1.2  # beyond the held-out examples' distance from the nearest landmark


def choose_landmarks(seen: Array) -> Array:
    """Each is the furthest from those before."""
    chosen, nearest = [0], _apart(seen, seen[0])
    while len(chosen) < min(LANDMARKS, len(seen)):
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, _apart(seen, seen[chosen[-1]]))
    return seen[chosen]


def held_out_distances(seen: Array, groups: Array) -> Array:
    """Of each example from the nearest landmark, among those that were chosen without its block."""
    distances = np.zeros(len(seen))
    for fit, held in block_folds(groups):
        distances[held] = np.min([_apart(seen[held], at) for at in choose_landmarks(seen[fit])], 0)
    return distances


def familiar_within(distances: Array) -> float:
    return MARGIN * float(np.quantile(distances, 0.95))


def strangeness_nodes(look: str, landmarks: Array, limit: float) -> list[onnx.NodeProto]:
    """They make the tensor `strangeness`, which is above 1 beyond `limit` from every landmark."""
    return [
        constant("landmarks", landmarks),
        constant("limit", limit),
        helper.make_node("Sub", ["landmarks", look], ["offsets"]),
        helper.make_node("ReduceL2", ["offsets"], ["distances"], axes=[1], keepdims=0),
        helper.make_node("ReduceMin", ["distances"], ["nearest"]),
        helper.make_node("Div", ["nearest", "limit"], ["strangeness"]),
    ]


def constant(name: str, value: ArrayLike) -> onnx.NodeProto:
    tensor = numpy_helper.from_array(np.asarray(value, np.float32))
    return helper.make_node("Constant", [], [name], value=tensor)


def _apart(seen: Array, landmark: Array) -> Array:
    return np.asarray(np.linalg.norm(seen - landmark, axis=1))
