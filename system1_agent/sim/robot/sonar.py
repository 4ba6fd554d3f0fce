"""Makes a sonar of a fan of rays, since Gazebo has none that works."""

import math

import numpy as np
from numpy.typing import NDArray

from .hardware import Sonar

RAYS = 11
MIN_RANGE = 0.02
LOST = 0.01  # what an HC-SR04's driver sends when the echo is lost
LOSSES_RISE_AT = 0.7
FALSE_ECHOES_RISE_AT = 0.55
NEAREST_FALSE_ECHO = 0.05
EDGE_RANGE = 1.5  # an edge scatters too little to be heard from further away
KINK = 0.045
# Gazebo rounds a ray to the nearest pixel, which makes a slanting wall slightly jagged.
SPAN = 4  # rays over which a wall's direction is taken
JAGGEDNESS = 0.35


def nearest_echo(ranges: NDArray[np.float64], rough: NDArray[np.bool_], sonar: Sonar) -> float:
    """The nearest ray that meets a rough surface, a smooth one that faces the sonar, or an edge."""
    angles = np.linspace(-0.5, 0.5, len(ranges)) * sonar.field_of_view
    spacing = angles[1] - angles[0]
    hit = np.isfinite(ranges)
    points = np.where(hit, ranges, np.nan) * np.exp(1j * angles)
    facing = np.abs(np.angle((points[SPAN:] - points[:-SPAN]) * -1j)) <= sonar.mirror_angle
    # Along a flat wall 1 / range is a sinusoid of the angle. What departs from it is a corner.
    nearness = 1 / ranges
    kinks = np.abs(2 * math.cos(spacing) * nearness[1:-1] - nearness[:-2] - nearness[2:])
    corners = kinks > KINK * nearness[1:-1] + JAGGEDNESS * np.abs(nearness[2:] - nearness[:-2])
    echoes = rough.copy()
    echoes[:-SPAN] |= facing
    echoes[SPAN:] |= facing
    echoes[1:-1] |= corners & (ranges[1:-1] < EDGE_RANGE)
    return float(ranges[echoes & hit].min(initial=math.inf))


class Flaws:
    """Noise, runs of lost echoes, and false echoes."""

    def __init__(self, sonar: Sonar, random: np.random.Generator) -> None:
        self._sonar = sonar
        self._random = random
        self._was_lost = False

    def spoil(self, distance: float) -> float:
        sonar, random = self._sonar, self._random
        share = sonar.lost_far if distance > LOSSES_RISE_AT else sonar.lost_near
        run_starts = share * (1 - sonar.lost_again) / (1 - share)
        self._was_lost = random.random() < (sonar.lost_again if self._was_lost else run_starts)
        if self._was_lost:
            return LOST
        heard = min(distance + random.normal(0, sonar.noise), self._stray_echo())
        return max(heard, MIN_RANGE) if heard <= sonar.max_range else math.inf

    def _stray_echo(self) -> float:
        """Stray echoes arrive at random while the sonar listens; this is the first."""
        near = NEAREST_FALSE_ECHO + self._metres_to_next(self._sonar.phantoms_near)
        if near < FALSE_ECHOES_RISE_AT:
            return near
        return FALSE_ECHOES_RISE_AT + self._metres_to_next(self._sonar.phantoms_far)

    def _metres_to_next(self, rate: float) -> float:
        return float(self._random.exponential(1 / rate)) if rate else math.inf
