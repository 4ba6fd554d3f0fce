"""Robust least squares with error bars. SciPy is no dependency, and gives no such errors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SIGMAS = 2.5  # in an error bar
STEP = 0.004  # of a parameter, for its derivative; all are of the order of 0.1 to 1
BLOCK = 1.0  # s within which residuals are taken to depend on each other


class Estimate(NamedTuple):
    value: float
    error: float


def fit(
    residuals: Callable[[Array], Array], guess: Sequence[float], times: Array, noise: float
) -> list[Estimate]:
    """Each residual has a time. An outlier begins at 3 to 10 times `noise`."""
    values = np.array(guess, float)
    steps = np.eye(len(values)) * STEP
    for _ in range(15):
        errors = residuals(values)
        scale = float(np.clip(6 * np.percentile(np.abs(errors), 40), 3 * noise, 10 * noise))
        slopes = np.array([residuals(values + step) - errors for step in steps]) / STEP
        weighted = slopes / (1 + (errors / scale) ** 2)
        # What the data leave open stays where it is, and gets a large error.
        inverse = np.linalg.inv(weighted @ slopes.T + np.eye(len(values)) * (scale / 30) ** 2)
        change, before = inverse @ weighted @ errors, cost(errors, scale)
        while np.abs(change).max() > STEP / 20 and cost(residuals(values - change), scale) > before:
            change /= 2
        if not np.abs(change).max() > STEP / 20:
            break
        values -= change
    blocks = np.unique(times // BLOCK, return_inverse=True)[1]
    pulls = inverse @ np.array([np.bincount(blocks, row) for row in weighted * errors])
    variance = np.average(errors**2, weights=1 / (1 + (errors / scale) ** 2)) + (noise / 10) ** 2
    spreads = np.sqrt(np.maximum((pulls**2).sum(axis=1), variance * np.diag(inverse)))
    return [Estimate(float(v), SIGMAS * float(s)) for v, s in zip(values, spreads, strict=True)]


def cost(errors: Array, scale: float) -> float:
    return float(np.log1p((errors / scale) ** 2).mean())


def gain_of(seen: Array, expected: Array) -> float:
    return float(seen @ expected / (expected @ expected + 1e-12))
