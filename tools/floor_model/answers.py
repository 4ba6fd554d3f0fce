"""The model's other answers, each fitted after the head: its label, and how novel a scene is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool1d, avg_pool2d

from system1_agent.learning.logistic import Linear, fit_logistic
from system1_agent.perception.camera.images import Picture

from .examples import stages
from .head import BATCH, COLUMNS, ROWS, Head, chances, predict_ends

LABELS = ("free", "blocked", "drop")
OUTPUTS = ("label", "floor", "novelty", "embedding", "cells")
ASIDE = 0.015  # how much less a column counts as ahead than its inner neighbour, in picture heights
LOWEST_HORIZON = 0.35  # floor that ends lower all across is hidden, and tells nothing of the pitch
FAMILIAR_SHARE = 0.97  # of the photos of places that were left out
FAMILIAR_MARGIN = 1.1  # beyond those, or a bare floor with a new pattern slows the robot
_SHRINKAGE = 0.02


def _rows(floor: Tensor) -> Tensor:
    return (floor.sum(1) * torch.arange(ROWS)[:, None] / ROWS).sum(1)


def nearness(floor: Tensor) -> Tensor:
    """For each column, how far down the picture the floor ends, less for those at the side."""
    return _aside(_rows(floor))


def _aside(rows: Tensor) -> Tensor:
    return rows - ASIDE * (torch.arange(COLUMNS) - (COLUMNS - 1) / 2).abs()


def geometry(floor: Tensor) -> Tensor:
    """How near the nearest end ahead is, and where the furthest is, which tells the pitch."""
    furthest = _rows(floor).amin(1).clamp(max=LOWEST_HORIZON)
    return torch.stack([nearness(floor).amax(1), furthest], 1)


def geometry_of(head: Head, examples: Sequence[Picture]) -> Picture:
    return np.asarray(geometry(chances(predict_ends(head, examples))))


def fit_label(
    features: Mapping[str, Picture], blocked: Mapping[str, Picture], penalty: float = 1e-5
) -> Linear:
    """Each place counts the same, so the slope takes in how much their ideas of blocked differ."""
    weight = np.concatenate([np.full(len(each), 1 / len(each)) for each in features.values()])
    truth = np.concatenate([blocked[place] for place in features]).astype(int)
    return fit_logistic(np.concatenate(list(features.values())), truth, penalty, weight)


def looks(examples: Sequence[Picture]) -> Picture:
    """What is in each picture, wherever it is."""
    starts = range(0, len(examples), BATCH)
    return np.concatenate([_look(stages(examples[at : at + BATCH])[-1]) for at in starts])


def _look(coarse: Tensor) -> Tensor:
    return coarse.mean((2, 3)).sqrt()


def fit_novelty(
    rendered: Picture, varied: Mapping[str, Picture], plain: Mapping[str, Picture]
) -> Linear:
    """A map from `looks` to vectors that are longer than 1 for what is novel (Mahalanobis)."""

    def whitening(places: list[str]) -> Linear:
        known = np.concatenate([rendered, *(varied[place] for place in places)])
        variances, axes = np.linalg.eigh(np.cov(known.T))
        weights = axes / np.sqrt(variances + _SHRINKAGE * variances.mean())
        return Linear(weights, -known.mean(0) @ weights)

    left_out = [
        whitening([other for other in varied if other != place]).logits(photos)
        for place, photos in plain.items()
    ]
    limit = np.quantile(np.linalg.norm(np.concatenate(left_out), axis=1), FAMILIAR_SHARE)
    limit *= FAMILIAR_MARGIN
    whole = whitening(list(varied))
    return Linear(whole.weights / limit, whole.bias / limit)


class Answers(nn.Module):
    """Everything after the backbone, with the outputs that the manifest names."""

    def __init__(self, head: Head, label: Linear, novelty: Linear) -> None:
        super().__init__()
        self.head = head
        self.slopes, self.offset = (
            torch.tensor(np.diff(part), dtype=torch.float32) for part in label
        )
        self.whitening, self.shift = (torch.tensor(part, dtype=torch.float32) for part in novelty)

    def forward(
        self, balanced: Tensor, fine: Tensor, middle: Tensor, coarse: Tensor
    ) -> tuple[Tensor, ...]:
        floor = chances(self.head(balanced, fine, middle, coarse)[0])
        # Each row's chance is weighed, so that doubt about the floor stays doubt about the label.
        rows = _aside(torch.arange(ROWS)[:, None] / ROWS)
        bias = self.slopes[1] * geometry(floor)[:, 1] + self.offset
        in_the_way = (floor * torch.sigmoid(self.slopes[0] * rows + bias)).sum(2)
        hazard = avg_pool1d(in_the_way.sum(1, keepdim=True), 2, 1).amax((1, 2)).clamp(max=1)
        drops = in_the_way[:, 1].sum(1) > in_the_way[:, 0].sum(1)
        # The kind does not split the chance: an unclear kind makes no hazard less certain.
        label = torch.stack([1 - hazard, hazard * ~drops, hazard * drops], 1)
        novelty = (_look(coarse) @ self.whitening + self.shift).square().sum(1).sqrt()
        ended = avg_pool2d(floor.sum(1, keepdim=True).cumsum(2), (4, 3))
        # The floor's few numbers are scaled up to count beside the backbone's thousands.
        embedding = [
            avg_pool2d(coarse, 2).sqrt().flatten(1),
            4 * ended.flatten(1),
            60 * nearness(floor).amax(1, keepdim=True),
        ]
        return label, floor, novelty, torch.cat(embedding, 1), middle.relu()
