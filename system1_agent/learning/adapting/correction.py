"""A small network whose output is added to the shipped model's logits of where the floor ends.

It starts at zero, so it changes only what the examples speak against. Its convolutions run along a
column, which makes each column an example of its own: that is what lets NumPy fit it in seconds.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..calibration import Array

HIDDEN = (48, 32)
STEPS, BATCH = 2000, 96
RATE, DECAY = 6e-3, 0.05
NEVER = np.float32(-1e4)  # a logit


class Columns(NamedTuple):
    """Examples of one source. The last axis of `logits` and `possible` is kind and half-row."""

    cells: Array  # column, row, feature
    logits: Array  # the shipped model's
    possible: Array


class Layer(NamedTuple):
    weights: Array  # by row above, at and below (or the one row) and input; and by output
    bias: Array


def fit_correction(
    sources: Sequence[tuple[Columns, float]], random: Generator, progress: Callable[[float], None]
) -> list[Layer]:
    """Each source fills its share of every batch. The first layer reads one row, the rest three."""
    sample = np.concatenate([each.cells[:: 1 + len(each.cells) // 300] for each, _ in sources])
    mean, spread = sample.mean((0, 1), np.float32), sample.std((0, 1), np.float32)
    spread += 0.1 * spread.mean()
    layers = _untrained(len(mean), sources[0][0].logits.shape[2], random)
    adam = _Adam([part for layer in layers for part in layer])
    total = sum(share for _, share in sources)
    for step in range(STEPS):
        picks = [
            (each, random.integers(len(each.cells), size=round(BATCH * share / total)))
            for each, share in sources
        ]
        cells, logits, possible = (
            np.concatenate([each[part][at] for each, at in picks]) for part in range(3)
        )
        given = (cells - mean) / spread
        rate = RATE * min(step / 50 + 0.02, (1 + math.cos(math.pi * step / STEPS)) / 2)
        adam.step(gradients(layers, Columns(given, logits, possible))[1], rate)
        progress((step + 1) / STEPS)
    first = layers[0].weights / spread[:, None]
    return [Layer(first, layers[0].bias - mean @ first), *layers[1:]]


def gradients(layers: Sequence[Layer], batch: Columns) -> tuple[float, list[Array]]:
    """The loss is minus the log of the chance that the floor ends where it possibly does."""
    count, rows = batch.cells.shape[:2]
    inputs = [batch.cells.reshape(count * rows, -1)]
    for layer in layers[:-1]:
        hidden = np.maximum(inputs[-1] @ layer.weights + layer.bias, 0)
        inputs.append(_with_neighbours(hidden.reshape(count, rows, -1)))
    correction = inputs[-1] @ layers[-1].weights + layers[-1].bias
    logits = batch.logits.reshape(count, -1) + correction.reshape(count, -1)
    said, everywhere = _softmax(logits)
    wanted, allowed = _softmax(np.where(batch.possible.reshape(count, -1), logits, NEVER))
    slope = (said - wanted).reshape(count * rows, -1) / count
    found: list[Array] = []
    for layer, given in zip(layers[::-1], inputs[::-1], strict=True):
        found[:0] = [given.T @ slope, slope.sum(0)]
        if layer is not layers[0]:
            spread = ((slope @ layer.weights.T) * (given > 0)).reshape(count, rows, 3, -1)
            gathered = spread[:, :, 1].copy()
            gathered[:, :-1] += spread[:, 1:, 0]
            gathered[:, 1:] += spread[:, :-1, 2]
            slope = gathered.reshape(count * rows, -1)
    return float((everywhere - allowed).mean()), found


def _with_neighbours(hidden: Array) -> Array:
    count, rows, width = hidden.shape
    three = np.zeros((count, rows, 3, width), hidden.dtype)
    three[:, 1:, 0], three[:, :, 1], three[:, :-1, 2] = hidden[:, :-1], hidden, hidden[:, 1:]
    return three.reshape(count * rows, -1)


def _softmax(logits: Array) -> tuple[Array, Array]:
    """Also the log of what it divided by. Tiny chances are raised: denormal floats are slow."""
    most = logits.max(1, keepdims=True)
    odds = np.exp(np.maximum(logits - most, -25))
    total = odds.sum(1, keepdims=True)
    return odds / total, most + np.log(total)


def _untrained(features: int, outputs: int, random: Generator) -> list[Layer]:
    shapes = [(features, HIDDEN[0])]
    shapes += [(3 * given, made) for given, made in pairwise((*HIDDEN, outputs))]
    layers = [
        Layer(
            random.standard_normal(shape, np.float32) * math.sqrt(2 / shape[0]),
            np.zeros(shape[1], np.float32),
        )
        for shape in shapes
    ]
    layers[-1].weights[:] = 0
    return layers


class _Adam:
    def __init__(self, values: list[Array]) -> None:
        self._values, self._steps = values, 0
        self._means, self._squares = ([np.zeros_like(each) for each in values] for _ in range(2))

    def step(self, slopes: list[Array], rate: float) -> None:
        self._steps += 1
        unbiased = rate * math.sqrt(1 - 0.99**self._steps) / (1 - 0.9**self._steps)
        for value, mean, square, slope in zip(
            self._values, self._means, self._squares, slopes, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            value -= unbiased * mean / (np.sqrt(square) + 1e-8) + rate * DECAY * value
