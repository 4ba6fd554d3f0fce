"""The hazards that each sensor finds now, and those that have left its view.

Every update of the map takes the same three steps, which are the methods here: replace what the
sensor found before, remember what has left its view, and confirm what it has found twice running.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...settings.sensor import SensorSettings
from ...vocabulary import Judgment, Sense
from .geometry import Place, Points, gaps, joined
from .hazard_memory import HazardMemory
from .hazards import Hazard
from .projection import NEAR_EDGE, Observation

CONFIRMED_WITHIN = 0.12  # m between a point and one of the judgment before
REMEMBER_WITHIN = 0.7  # m from the body, for what rangers find
SAME_THING = 0.16  # m within which two findings may be parts of one obstacle
SAME_HEIGHT = 0.03


class Confirmed(NamedTuple):
    """What a sensor has found twice running, which makes it worth remembering, and from where."""

    hazards: list[Hazard]
    place: Place

    @property
    def points(self) -> Points:
        return joined([hazard.points for hazard in self.hazards])


class SensorGroup(NamedTuple):
    """Sensors that can see the same things, so that one may clear what another found."""

    first: str  # the sensor that it is named after
    type: str
    sense: Sense
    height: float


@dataclass
class HazardStore:
    current: dict[str, list[Hazard]] = field(default_factory=dict)
    confirmed: dict[str, Confirmed] = field(default_factory=dict)
    groups: dict[str, SensorGroup] = field(default_factory=dict)
    memory: HazardMemory = field(default_factory=HazardMemory)

    def join_group(self, judgment: Judgment, sensor: SensorSettings) -> None:
        """Rangers see the same things only at the same height."""
        height = judgment.z if judgment.sense is Sense.RANGE else 0.0
        own = SensorGroup(judgment.sensor, sensor.type, judgment.sense, height)
        alike = (
            group
            for group in self.groups.values()
            if (group.type, group.sense) == (own.type, own.sense)
            and abs(group.height - height) <= SAME_HEIGHT
        )
        self.groups[judgment.sensor] = next(alike, own) if sensor.sees_like_others else own

    def could_see(self, sensor: str, hazard: Hazard) -> bool:
        """Only such a sensor may clear a hazard. A lidar looks over low things and past drops."""
        finder = self.groups.get(hazard.sensor)
        is_alike = finder is not None and finder.first == self.groups[sensor].first
        return is_alike or hazard.sensor == sensor

    def last_confirmed(self, seen: Observation) -> Confirmed:
        return self.confirmed.get(seen.sensor, Confirmed([], seen.place))

    def replace(self, seen: Observation, found: list[Hazard]) -> Points:
        """Also clears the memory of what is in view. Returns the sure points that it replaced."""
        before = sure_points(self.current.get(seen.sensor, []), seen.sure)
        self.current[seen.sensor] = found
        self.memory.clear(
            lambda hazard: self.could_see(seen.sensor, hazard),
            lambda points: seen.in_view(points, NEAR_EDGE),
        )
        return before

    def remember_out_of_view(self, seen: Observation, hazards: list[Hazard]) -> None:
        # A robot at rest has the same picture as before, right up to its edge.
        now, then = seen.place, self.last_confirmed(seen).place
        moved = abs(now.position - then.position) + abs(now.yaw - then.yaw)
        for hazard in hazards:
            out_of_view = ~seen.in_view(hazard.points, min(NEAR_EDGE, 3 * moved) - 1e-6)
            self.memory.add(hazard.only(out_of_view), now)

    def confirm(self, seen: Observation, hazards: list[Hazard], before: Points) -> None:
        within = seen.body.reach + REMEMBER_WITHIN
        within += max((sector.near for sector in seen.sectors), default=0.0)
        confirmed = []
        for hazard in hazards:
            if hazard.sense is Sense.RANGE and not hazard.is_measured_drop:
                hazard = hazard.only(np.abs(hazard.points - seen.place.position) < within)
            confirmed.append(hazard.only(gaps(hazard.points, before) < CONFIRMED_WITHIN))
        self.confirmed[seen.sensor] = Confirmed(non_empty(confirmed), seen.place)

    def remember_current(self, sensor: str, place: Place) -> None:
        """For a sensor that no longer sees: all that it last found is now out of view."""
        if self.current.pop(sensor, None) and sensor in self.confirmed:
            for hazard in self.confirmed[sensor].hazards:
                self.memory.add(hazard, place)

    def drop_current(self, sensor: str) -> None:
        self.current.pop(sensor, None)
        self.confirmed.pop(sensor, None)


def sure_points(hazards: Iterable[Hazard], sure: float) -> Points:
    return joined([hazard.points for hazard in hazards if hazard.confidence >= sure])


def non_empty(hazards: Iterable[Hazard]) -> list[Hazard]:
    return [hazard for hazard in hazards if len(hazard.points)]
