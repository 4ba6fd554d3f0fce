"""What one part of the IMU's judge has to say."""

from typing import NamedTuple

from ...vocabulary import Motion


class Felt(NamedTuple):
    motion: Motion
    confidence: float
    reason: str
