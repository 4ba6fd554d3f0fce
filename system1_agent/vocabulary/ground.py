"""The picture that habits compare."""

from dataclasses import dataclass

GROUND_CELLS = 48  # along each side; stored habits depend on it


@dataclass(frozen=True, slots=True)
class Ground:
    """The square of floor before a camera, as if seen from above, with its far edge at the top.

    A flat mark keeps its shape in it from wherever it is seen. Whatever stands up is drawn out.
    """

    sensor: str
    captured: float
    side: float  # m
    pixels: bytes  # RGBA, row by row; transparent where the camera does not see
