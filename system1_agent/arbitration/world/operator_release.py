"""The places where the operator has called what a camera sees harmless."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .geometry import Place, gaps
from .hazards import Hazard

RADIUS = 0.5
LASTS = 2.0  # m of travel
KEPT = 10


class _Release(NamedTuple):
    spot: complex
    travelled: float
    drop: bool


@dataclass
class OperatorReleases:
    _given: list[_Release] = field(default_factory=list)

    def add(self, spot: complex, place: Place, *, drop: bool) -> None:
        self._given = [*self._given, _Release(spot, place.travelled, drop)][-KEPT:]

    def are_within(self, reach: float, place: Place) -> bool:
        return any(abs(at.spot - place.position) < RADIUS + reach for at in self._lasting(place))

    def without(self, hazard: Hazard, place: Place) -> Hazard:
        """A hazard, less its released points. A drop needs a release that names it."""
        is_drop = hazard.may_be_drop
        spots = [at.spot for at in self._lasting(place) if at.drop or not is_drop]
        return hazard.only(gaps(hazard.points, np.array(spots)) > RADIUS) if spots else hazard

    def _lasting(self, place: Place) -> list[_Release]:
        return [at for at in self._given if place.travelled - at.travelled < LASTS]
