"""Shapes a picture the way that a manifest describes."""

from __future__ import annotations

import cv2
import numpy as np

from ..camera.images import Picture, resize
from .manifest import PictureInput


def is_picture(value: object) -> bool:
    return (
        isinstance(value, np.ndarray)
        and value.dtype == np.uint8
        and value.shape[2:] == (3,)
        and value.size > 0
    )


def picture_tensor(picture: Picture, wanted: PictureInput) -> Picture:
    fitted = _fit(picture, wanted)
    if wanted.channels == "grey":
        fitted = cv2.cvtColor(fitted, cv2.COLOR_RGB2GRAY)[..., None]
    elif wanted.channels == "bgr":
        fitted = fitted[..., ::-1]
    planes = fitted.transpose(2, 0, 1).astype(np.float32, order="C")
    mean, std = (np.array(each, np.float32)[:, None, None] for each in (wanted.mean, wanted.std))
    normalised: Picture = (planes / np.float32(wanted.scale) - mean) / std
    return (normalised if wanted.layout == "nchw" else normalised.transpose(1, 2, 0))[None]


def _fit(picture: Picture, wanted: PictureInput) -> Picture:
    rows, columns = picture.shape[:2]
    ratios = rows / wanted.height, columns / wanted.width
    if wanted.resize == "pad":
        height, width = (max(1, round(side / max(ratios))) for side in (rows, columns))
        top, left = (wanted.height - height) // 2, (wanted.width - width) // 2
        padded = np.zeros((wanted.height, wanted.width, 3), np.uint8)
        padded[top : top + height, left : left + width] = resize(picture, width, height)
        return padded
    if wanted.resize == "crop":
        height, width = (
            max(1, round(side * min(ratios))) for side in (wanted.height, wanted.width)
        )
        top, left = (rows - height) // 2, (columns - width) // 2
        picture = picture[top : top + height, left : left + width]
    return resize(picture, wanted.width, wanted.height)
