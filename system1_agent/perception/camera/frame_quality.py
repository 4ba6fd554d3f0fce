"""What a thumbnail tells before any model runs: whether there is anything to see."""

from __future__ import annotations

import cv2
import numpy as np

from .images import Picture, resize

THUMBNAIL = 80, 60
DARKEST = 26  # of 255, for all but the brightest pixels
BLOWN_OUT_LEVEL, BLOWN_OUT_SHARE = 240, 0.8
LEAST_DETAIL, LEAST_CONTRAST = 2.0, 0.015  # levels, and a share of the brightness on top
SAME_COLOUR = 0.15  # of the brightness


class FrameQuality:
    def __init__(self, picture: Picture) -> None:
        self.thumbnail = resize(picture, *THUMBNAIL)

    def equals(self, other: FrameQuality) -> bool:
        return np.array_equal(self.thumbnail, other.thumbnail)

    def grew_from(self, earlier: FrameQuality) -> bool:
        """Whether its colour already took up much of the earlier picture."""
        colour = self.thumbnail.mean((0, 1))
        alike = np.abs(earlier.thumbnail - colour).max(2) <= 4 + SAME_COLOUR * colour.max()
        return bool(alike.mean() >= 0.5)

    def would_show_motion(self) -> bool:
        """Not so for plain bands, such as a rendered floor under an empty sky."""
        return bool(np.ptp(self.thumbnail, axis=1).max() > 3)

    def is_noise(self) -> bool:
        """Whether neighbouring pixels have little to do with each other, as in no real scene."""
        green = self.thumbnail[..., 1].astype(np.float32)
        return bool(min(np.diff(green, axis=0).var(), np.diff(green).var()) > green.var())

    def fault(self) -> tuple[str, str] | None:
        """The label and the reason, for a picture that shows nothing."""
        small = resize(self.thumbnail, 40, 30)
        if (brightest := _nearly_most(small, 0.98)) < DARKEST:
            return "dark", f"its picture is dark: at most {brightest:.0f} of 255"
        white = float((cv2.cvtColor(small, cv2.COLOR_RGB2GRAY) >= BLOWN_OUT_LEVEL).mean())
        if white >= BLOWN_OUT_SHARE:
            return "blown_out", f"its picture is blown out: {white:.0%} of it is white"
        # Light through a finger or a cloth has gradients, but no edges.
        levels = small.astype(np.float32)
        detail = (levels - cv2.GaussianBlur(levels, (5, 5), 1.2))[2:-2, 2:-2]
        # A faint edge counts if it is long, as where a plain wall meets a plain floor.
        line = max(np.abs(detail.mean(axis)).max() for axis in (0, 1))
        least = LEAST_DETAIL + LEAST_CONTRAST * levels.mean()
        if max(_nearly_most(np.abs(detail), 0.995), 2 * line) < least:
            return "covered", "its lens seems covered: the picture has no edges"
        return None


def _nearly_most(values: Picture, share: float) -> float:
    rank = int(share * values.size)
    return float(np.partition(values.ravel(), rank)[rank])
