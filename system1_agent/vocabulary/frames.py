"""A camera's picture with what was judged in it."""

from dataclasses import dataclass
from typing import NamedTuple

from .words import Finding

MAX_FRAME_BYTES = 200_000


class Mark(NamedTuple):
    """Where one sector ends in the upright picture. Places run from 0 to 1, from the top left."""

    finding: Finding
    confidence: float
    left: float
    right: float
    row: float
    on_path: bool = False  # it lies in the lane straight ahead of the camera

    @property
    def hazard_chance(self) -> float:
        return 1 - self.confidence if self.finding is Finding.FREE else self.confidence


@dataclass(frozen=True, slots=True)
class MarkedFrame:
    jpeg: bytes
    marks: tuple[Mark, ...] = ()
