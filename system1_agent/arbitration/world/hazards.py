"""The one table of hazard points, in the fixed frame."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...vocabulary import Finding, Sense, Word
from .geometry import FixedPose, Floats, Mask, Points, gaps, joined

SAME_POINT = 0.02  # m
SAME_THING = 0.16  # m within which two findings may be parts of one obstacle
CAPACITY = 300  # remembered points for each sensor and finding; the farthest give way


class Stage(Word):
    FOUND = "found"  # by the sensor's newest judgment
    # Found twice running. These limit no speed: they wait to be remembered if they leave the view.
    CONFIRMED = "confirmed"
    PASSING = "passing"  # likewise found twice, but not worth remembering
    REMEMBERED = "remembered"  # out of view


class Hazard(NamedTuple):
    """A row: an obstacle or a drop, or with less than sure confidence a doubt.

    The finding UNKNOWN marks floor from which a depth sensor gets nothing. That may be a drop.
    """

    sensor: str
    sense: Sense
    finding: Finding
    confidence: float
    points: Points
    pose: FixedPose  # where the robot was when it was found
    captured: float = 0.0
    height: float = 0.0  # of the sensor
    stage: Stage = Stage.FOUND
    # Once it is remembered: the distance travelled when each point was last seen.
    travelled: Floats = np.empty(0)
    is_low: bool = False  # so that it shows wherever a depth sensor sees the floor

    @property
    def remembered(self) -> bool:
        return self.stage is Stage.REMEMBERED

    @property
    def is_ranged(self) -> bool:
        return self.sense in (Sense.RANGE, Sense.DEPTH)

    @property
    def is_measured_drop(self) -> bool:
        """Whoever measured it. What a camera calls a drop is an opinion."""
        return self.finding is Finding.DROP and self.sense is not Sense.VISION

    @property
    def is_releasable(self) -> bool:
        return self.sense is Sense.VISION or self.finding is Finding.UNKNOWN

    @property
    def is_unseen_obstacle(self) -> bool:
        """It may have been taken away meanwhile."""
        return self.stage is not Stage.FOUND and not self.may_be_drop

    @property
    def may_be_drop(self) -> bool:
        return self.finding in (Finding.DROP, Finding.UNKNOWN)

    def is_like(self, other: Hazard) -> bool:
        return self.finding is other.finding and self.is_low == other.is_low

    def only(self, kept: Mask) -> Hazard:
        travelled = self.travelled[kept] if self.remembered else self.travelled
        return self._replace(points=self.points[kept], travelled=travelled)

    def apart_from(self, others: Points, by: float | Floats) -> Hazard:
        return self.only(gaps(self.points, others) > by) if len(others) else self


Choice = Callable[[Hazard], "Mask | bool"]  # some points of a row, or all or none


@dataclass
class HazardTable:
    rows: list[Hazard] = field(default_factory=list)

    def of(self, stage: Stage, sensor: str = "") -> list[Hazard]:
        return [row for row in self.rows if row.stage is stage and sensor in ("", row.sensor)]

    def put(self, stage: Stage, sensor: str, hazards: Iterable[Hazard]) -> None:
        """They take the place of that sensor's rows at that stage."""
        self.rows = [row for row in self.rows if row.stage is not stage or row.sensor != sensor]
        self.rows += [
            each if each.stage is stage else each._replace(stage=stage)
            for each in hazards
            if len(each.points)
        ]

    def remove(self, chosen: Choice) -> None:
        self.rows = without(self.rows, chosen)

    def remember(self, hazard: Hazard, pose: FixedPose) -> None:
        """An old point stays where it is. If new ones replaced it, an edge could recede."""
        if not len(hazard.points):
            return
        points, seen = hazard.points, np.full(len(hazard.points), pose.travelled)
        confidence, rows = hazard.confidence, self.of(Stage.REMEMBERED, hazard.sensor)
        for old in filter(hazard.is_like, rows):
            is_same = np.abs(points[:, None] - old.points) <= SAME_POINT
            is_new, confidence = ~is_same.any(axis=1), max(confidence, old.confidence)
            seen = np.append(np.where(is_same.any(axis=0), seen[0], old.travelled), seen[is_new])
            points = np.append(old.points, points[is_new])
        if len(points) > CAPACITY:
            nearest = np.abs(points - pose.position).argsort(kind="stable")[:CAPACITY]
            points, seen = points[nearest], seen[nearest]
        merged = hazard._replace(confidence=confidence, points=points, travelled=seen)
        others = [row for row in rows if not hazard.is_like(row)]
        self.put(Stage.REMEMBERED, hazard.sensor, [*others, merged])


def without(hazards: list[Hazard], chosen: Choice) -> list[Hazard]:
    rest = []
    for hazard in hazards:
        gone = chosen(hazard)
        if isinstance(gone, bool):
            rest += [] if gone else [hazard]
        elif (count := np.count_nonzero(gone)) < len(gone):
            rest.append(hazard.only(~gone) if count else hazard)
    return rest


def points_of(hazards: Iterable[Hazard]) -> Points:
    return joined([hazard.points for hazard in hazards])
