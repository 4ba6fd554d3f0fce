"""Compares ways to get the label, each fitted without one place and then scored on that place."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import torch
from torch.nn.functional import avg_pool2d

from system1_agent.learning.holdout import balanced_accuracy
from system1_agent.perception.camera.images import Picture

from .answers import fit_label, geometry_of, looks
from .examples import field
from .head import Head, fit_head
from .material import TrainingData

STEPS = 800  # for each head: far fewer than the shipped one has


def compare(material: TrainingData) -> Iterator[str]:
    """A table's rows: balanced accuracy on each place as it is, and pitched further down."""
    places, photos = material.places, cache(material.at_two_pitches)

    @cache
    def head(*real: str) -> Head:
        return fit_head(material.rendered() + material.varied(list(real)), STEPS)

    @cache
    def floor(place: str, *real: str) -> Picture:
        return geometry_of(head(*real), photos(place))

    def grid(place: str) -> Picture:
        coarse = field(photos(place), "coarse").permute(0, 3, 1, 2).float()
        return np.asarray(torch.sqrt(avg_pool2d(coarse, (2, 3)) / 16).flatten(1))

    # Each has its penalty, and the features of a place given the places that are fitted on.
    ways: dict[str, tuple[float, Callable[[str, list[str]], Picture]]] = {
        "linear probe on pooled features": (0.01, lambda place, _: looks(photos(place))),
        "linear probe on a grid of features": (0.1, lambda place, _: grid(place)),
        "floor's end, from Gazebo alone": (1e-5, lambda place, _: floor(place)),
        "floor's end, blind to pitch": (1e-5, lambda place, real: floor(place, *real)[:, :1]),
        "floor's end": (1e-5, lambda place, real: floor(place, *real)),
    }
    yield f"| way | {' | '.join(places)} | mean |"
    truth = {place: np.tile(material.blocked(place), 2) for place in places}
    for name, (penalty, features) in ways.items():
        scores = []
        for left_out in places:
            others = [place for place in places if place != left_out]
            fitted = fit_label({place: features(place, others) for place in others}, truth, penalty)
            said = fitted.logits(features(left_out, others)).argmax(1)
            halves = np.split(said, 2)
            scores.append([balanced_accuracy(material.blocked(left_out), each) for each in halves])
        cells = [f"{level:.2f} / {down:.2f}" for level, down in [*scores, np.mean(scores, 0)]]
        yield f"| {name} | {' | '.join(cells)} |"
