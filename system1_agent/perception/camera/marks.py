"""Puts a camera's sectors back into its picture, for people and for a second look."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ...vocabulary import Finding, Mark, MarkedFrame, Sector
from ...vocabulary.frames import MAX_FRAME_BYTES
from .images import Picture, small_jpeg
from .view import SECTORS, View

PATH, LANE = 0.7, 0.3  # m
LONGEST_SIDE, QUALITY = 1920, 85
_ROWS = np.linspace(1, 0, 65)


def marks_of(sectors: Sequence[Sector], view: View) -> tuple[Mark, ...]:
    if len(sectors) != SECTORS:
        return ()
    distances = view.distances(len(_ROWS) - 1)
    return tuple(
        Mark(
            sector.finding,
            float(sector.confidence),
            number / SECTORS,
            (number + 1) / SECTORS,
            float(np.interp(sector.distance, distances[:, number], _ROWS)),
            bool(
                sector.distance <= PATH
                and abs(sector.distance * math.sin(sector.bearing - view.yaw)) <= LANE / 2
            ),
        )
        for number, sector in enumerate(sectors)
        if sector.finding is not Finding.UNKNOWN
    )


def marked_frame(
    picture: Picture, sectors: Sequence[Sector], view: View, longest: int = LONGEST_SIDE
) -> MarkedFrame:
    """From a picture as the camera sent it. It is shrunk only as far as it must be."""
    upright, side = view.upright(picture), min(longest, max(picture.shape))
    while len(jpeg := small_jpeg(upright, QUALITY, side)) > MAX_FRAME_BYTES:
        side = side * 3 // 4
    return MarkedFrame(jpeg, marks_of(sectors, view))
