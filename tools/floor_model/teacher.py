"""Labels the floor in real photos, which come with one word each, by way of DINOv2.

DINOv2 is far too slow for a robot, but its patches look alike for a floor in Gazebo and a real
one. A small probe learns the floor from rendered frames, and from what the words imply.
"""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate, softplus
from transformers import Dinov2Model

from system1_agent.learning.adapting.rehearsal import Surface
from system1_agent.perception.camera.images import Picture, resize

from .backbone import as_input, balance, fastest_precision

WEIGHTS = "facebook/dinov2-small"
ROWS, COLUMNS, PATCH = 16, 12, 14
STEPS = 500


def patches(pictures: Sequence[Picture]) -> Picture:
    """DINOv2's features: picture, channel, row, column."""
    dino, found = Dinov2Model.from_pretrained(WEIGHTS).eval(), []
    for picture in pictures:
        given = torch.from_numpy(as_input(resize(picture, COLUMNS * PATCH, ROWS * PATCH)))
        with torch.inference_mode(), fastest_precision():
            tokens = dino(balance(given)).last_hidden_state[0, 1:]
        found.append(tokens.T.reshape(-1, ROWS, COLUMNS).half().numpy())
    return np.array(found)


def label_photos(
    photos: Picture, blocked: Picture, rendered: Picture, surfaces: Picture, size: tuple[int, int]
) -> Picture:
    """The surfaces of the photos, at `size`. `photos` and `rendered` come from `patches`."""
    torch.manual_seed(0)
    probe = nn.Sequential(
        nn.Dropout2d(0.15),
        nn.Conv2d(photos.shape[1], 48, 1),
        nn.ReLU(),
        nn.Conv2d(48, 1, 1),
        nn.Upsample(scale_factor=2, mode="bilinear"),
    )
    grid, area = (2 * COLUMNS, 2 * ROWS), cv2.INTER_AREA
    raised = [(each != Surface.FLOOR).astype(np.float32) for each in surfaces]
    targets = torch.tensor(
        np.array([cv2.resize(each, grid, interpolation=area) for each in raised])
    )
    real, made = torch.from_numpy(photos), torch.from_numpy(rendered)
    optimiser = torch.optim.AdamW(probe.parameters(), 3e-3, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=STEPS)
    for _ in range(STEPS):
        some_made, some_real = torch.randint(len(made), (16,)), torch.randint(len(real), (16,))
        loss = binary_cross_entropy_with_logits(
            probe(made[some_made].float())[:, 0], targets[some_made]
        ) + _implied_loss(probe(real[some_real].float())[:, 0], torch.tensor(blocked)[some_real])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    probe.eval()
    with torch.inference_mode():
        masks = [
            interpolate(probe(batch.float()), size[::-1], mode="bilinear")[:, 0] > 0
            for batch in real.split(64)
        ]
    return np.where(torch.cat(masks).numpy(), Surface.OBSTACLE, Surface.FLOOR).astype(np.uint8)


def _implied_loss(raised: Tensor, blocked: Tensor) -> Tensor:
    """The top of a photo is never floor. Its lower middle is, unless it is blocked."""
    top = softplus(-raised[:, :10]).mean()
    ahead = softplus(raised[:, 19:, 7:17]).mean((1, 2)) + softplus(raised[:, 23:]).mean((1, 2))
    return 0.2 * top + 0.2 * (ahead * ~blocked).mean()
