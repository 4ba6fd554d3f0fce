"""What one part of the IMU's judge has to say."""

from typing import NamedTuple

from ...vocabulary import Motion


class MotionEvent(NamedTuple):
    motion: Motion
    confidence: float
    reason: str
