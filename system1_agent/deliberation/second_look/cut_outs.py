"""The parts of a frame that a second look is shown."""

from __future__ import annotations

import io

from PIL import Image, ImageOps

from ...vocabulary import Mark, MarkedFrame
from ..planner.request import Look

DOUBTFUL = 0.2  # the chance of a hazard from which a mark is worth a look
AROUND = 0.25  # of the picture, beside and above the marks
QUALITY = 85
# Left, top, right and bottom.
_LOWER_MIDDLE = (0.15, 0.4, 0.85, 1.0)
_SIDES = {Look.LEFT: (0.0, 0.2, 0.2, 0.9), Look.RIGHT: (0.8, 0.2, 1.0, 0.9)}


def in_question(frame: MarkedFrame) -> list[Mark]:
    return [mark for mark in frame.marks if mark.on_path and mark.hazard_chance > DOUBTFUL]


def cut_out(frame: MarkedFrame, look: Look) -> bytes:
    """A JPEG. The right side is mirrored, so that both sides share one calibration."""
    box = _SIDES.get(look) or _round(in_question(frame))
    with Image.open(io.BytesIO(frame.jpeg), formats=["JPEG"]) as image:
        left, top, right, bottom = (
            round(min(max(share, 0), 1) * size)
            for share, size in zip(box, 2 * image.size, strict=True)
        )
        part = image.crop((left, top, right, bottom))
    stream = io.BytesIO()
    (ImageOps.mirror(part) if look is Look.RIGHT else part).save(stream, "JPEG", quality=QUALITY)
    return stream.getvalue()


def _round(marks: list[Mark]) -> tuple[float, float, float, float]:
    """Down to the picture's edge, so that it shows the floor to compare with."""
    if not marks:
        return _LOWER_MIDDLE
    return (
        min(mark.left for mark in marks) - AROUND,
        min(mark.row for mark in marks) - AROUND,
        max(mark.right for mark in marks) + AROUND,
        1.0,
    )
