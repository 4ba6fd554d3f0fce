"""Lays a camera's picture flat on the floor."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

from ...settings import Settings
from ...vocabulary import GROUND_CELLS, Finding, Ground, Judgment
from .images import Picture
from .judge import CameraJudge
from .view import View

SAMPLES = 3  # along a cell's side, or fine patterns would shimmer from frame to frame


def ground_of(judge: object, judgment: Judgment, settings: Settings) -> Ground | None:
    """Of the frame that a camera has just judged, if that could lead to a case."""
    if not (settings.habits.enabled and isinstance(judge, CameraJudge) and judge.looked_at):
        return None
    captured, picture, view = judge.looked_at
    sure, side = settings.confidence.sure, settings.habits.ground
    is_clear = all(s.finding is Finding.FREE and s.confidence >= sure for s in judgment.sectors)
    if is_clear or captured != judgment.captured:
        return None
    return Ground(judgment.sensor, captured, side, from_above(picture, view, side))


def from_above(picture: Picture, view: View, side: float) -> bytes:
    """The pixels of a `Ground`, from an RGB picture as the camera sent it."""
    upright = view.upright(picture) if view.quarter_turns else picture
    columns, rows, opacity = _sources(view, side, *upright.shape[:2])
    fine = cv2.remap(upright, columns, rows, cv2.INTER_LINEAR)
    cells = cv2.resize(fine, (GROUND_CELLS, GROUND_CELLS), interpolation=cv2.INTER_AREA)
    return np.dstack([cells, opacity]).tobytes()


@lru_cache(maxsize=8)
def _sources(view: View, side: float, height: int, width: int) -> tuple[Picture, Picture, Picture]:
    count = GROUND_CELLS * SAMPLES
    steps = (np.arange(count) + 0.5) * side / count
    left, ahead = np.meshgrid(side / 2 - steps, side - steps)
    right, down = view.places(ahead, left)
    columns, rows = (right + 1) * width / 2 - 0.5, (down + 1) * height / 2 - 0.5
    inside = (columns >= 0) & (columns <= width - 1) & (rows >= 0) & (rows <= height - 1)
    seen = inside.reshape(GROUND_CELLS, SAMPLES, GROUND_CELLS, SAMPLES).all(axis=(1, 3))
    return columns.astype(np.float32), rows.astype(np.float32), seen.astype(np.uint8) * 255
