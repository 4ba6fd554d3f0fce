"""The trained part: for each column of the picture, where the floor ends, and in what."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, cross_entropy, interpolate

from system1_agent.learning.adapting.rehearsal import Surface
from system1_agent.perception.camera.images import Picture

from .backbone import HEIGHT, WIDTH, fastest_precision
from .examples import field, stages

ROWS, COLUMNS = HEIGHT // 2, WIDTH // 4
BATCH = 24


def _layer(given: int, made: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = dilation * (size // 2)
    convolution = nn.Conv2d(given, made, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(made), nn.ReLU(inplace=True))


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_coarse = _layer(256, 64, 1)
        self.whole = nn.Conv2d(64, 64, 1)
        self.coarse = _layer(64, 64)
        self.coarse_to_middle = nn.Conv2d(64, 48, 1)
        self.from_middle = _layer(128, 48, 1)
        self.middle = _layer(48, 48)
        self.middle_wider = _layer(48, 48, dilation=2)
        self.middle_to_fine = nn.Conv2d(48, 32, 1)
        self.from_fine = _layer(64, 32, 1)
        # The backbone has pooled away the few rows that tell a low thing from a mark.
        self.from_picture = nn.Sequential(_layer(3, 16, stride=2), _layer(16, 32, stride=2))
        self.fine = _layer(32, 32)
        self.fine_again = _layer(32, 32)
        self.ends = nn.Conv2d(32, 4, (3, 1), padding=(1, 0))
        self.surfaces = nn.Conv2d(32, len(Surface), 1)
        self.row_of_coarse = nn.Parameter(torch.zeros(1, 64, HEIGHT // 16, 1))
        self.row_of_fine = nn.Parameter(torch.zeros(1, 32, HEIGHT // 4, 1))

    def forward(
        self, balanced: Tensor, fine: Tensor, middle: Tensor, coarse: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits of the floor's end (obstacle or drop, row, column), and of each cell's surface."""
        x = self.from_coarse(coarse)
        x = x + self.coarse(x + self.whole(x.mean((2, 3), keepdim=True)) + self.row_of_coarse)
        x = self.middle(self.from_middle(middle) + _doubled(self.coarse_to_middle(x)))
        x = _doubled(self.middle_to_fine(x + self.middle_wider(x)))
        x = self.fine(x + self.from_fine(fine) + self.from_picture(balanced) + self.row_of_fine)
        x = x + self.fine_again(x)
        ends = self.ends(x).reshape(-1, 2, 2, ROWS // 2, COLUMNS).transpose(2, 3)
        return ends.reshape(-1, 2, ROWS, COLUMNS), self.surfaces(x)


def _doubled(x: Tensor) -> Tensor:
    return interpolate(x, scale_factor=2.0, mode="nearest")


def chances(ends: Tensor) -> Tensor:
    """Logits as probabilities that add up to 1 in each column."""
    return ends.reshape(-1, 2 * ROWS, COLUMNS).softmax(1).reshape(-1, 2, ROWS, COLUMNS)


def true_ends(surfaces: Tensor) -> tuple[Tensor, Tensor]:
    """For each column, the lowest row that is no floor (a fraction of ROWS), and if it drops."""
    cells = surfaces.reshape(-1, HEIGHT, COLUMNS, WIDTH // COLUMNS).amax(3)
    lowest = ((cells != Surface.FLOOR) * torch.arange(HEIGHT)[:, None]).amax(1)
    drops = cells.gather(1, lowest[:, None])[:, 0] == Surface.DROP
    return (lowest + 0.5) * ROWS / HEIGHT - 0.5, drops


def loss_of(
    ends: Tensor, cells: Tensor, batch: Sequence[Picture], keep: Head | None, drop_cost: float
) -> Tensor:
    """Of a photo, the answer of the head to `keep` counts as the truth, if there is one.

    To place a rendered drop too far costs `drop_cost` times as much as to place it too near.
    """
    surfaces, is_photo = field(batch, "surfaces"), field(batch, "is_photo")
    row, drops = true_ends(surfaces)
    spread = torch.where(is_photo, 1.2, 0.45)[:, None, None]
    place = (-0.5 * ((torch.arange(ROWS)[:, None] - row[:, None]) / spread) ** 2).clamp(min=-30)
    place = place.softmax(1)
    target = torch.stack([place * ~drops[:, None], place * drops[:, None]], 1)
    if keep and (photos := [example for example in batch if example["is_photo"][0]]):
        target[is_photo] = chances(predict_ends(keep, photos))
        place = target.sum(1)
    exact = cross_entropy(ends.flatten(1, 2), target.flatten(1, 2))
    # Counts every row that the end is wrong by, so a missed hazard costs more than a blurred one.
    said, true = (
        each.flip(1).cumsum(1).clamp(1e-5, 1 - 1e-5) for each in (chances(ends).sum(1), place)
    )
    cost = torch.where(drops & ~is_photo[:, None], drop_cost, 1.0)
    gross = -(cost[:, None] * true * said.log() + (1 - true) * (1 - said).log()).mean() * ROWS
    shares = avg_pool2d(torch.stack([surfaces == each for each in Surface], 1).float(), 4)
    return 0.6 * exact + 0.3 * gross + 3 * cross_entropy(cells, shares)


def fit_head(
    examples: Sequence[Picture],
    steps: int,
    known: Head | None = None,
    rate: float = 3e-3,
    keep: Head | None = None,
    drop_cost: float = 1.0,
) -> Head:
    """Goes on from a `known` head at that `rate`, or begins afresh at twice as much."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    random = np.random.default_rng(steps)
    head, rate = (known, rate) if known else (Head(), 2 * rate)
    head.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.08)
    epochs = math.ceil(steps * BATCH / len(examples))
    order = np.concatenate([random.permutation(len(examples)) for _ in range(epochs)])
    recent = []
    for step in range(steps):
        batch = [examples[at] for at in order[step * BATCH : (step + 1) * BATCH]]
        given = stages(batch)
        with fastest_precision():
            ends, cells = head(*given)
        loss = loss_of(ends.float(), cells.float(), batch, keep, drop_cost)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(head.parameters(), 5.0)
        optimiser.step()
        schedule.step()
        recent.append(loss.item())
        if (step + 1) % 200 == 0:
            print(f"step {step + 1} of {steps}: loss {np.mean(recent[-200:]):.3f}", flush=True)
    head.eval()
    return head


def predict_ends(head: Head, examples: Sequence[Picture]) -> Tensor:
    with torch.no_grad():
        starts = range(0, len(examples), BATCH)
        return torch.cat([head(*stages(examples[at : at + BATCH]))[0] for at in starts])
